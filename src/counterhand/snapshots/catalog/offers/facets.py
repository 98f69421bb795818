"""Counting the categories, brands, sizes and colours of selected offers."""

import numpy as np

from counterhand.snapshots.catalog.offers.table import Numbers, OfferTable, Selection

FACET_FIELDS = {"categories": "category", "brands": "brand", "sizes": "options", "colors": "options"}


def facet(selection: Selection, name: str, most: int) -> list[tuple[str, int]]:
    """Return the commonest values, each with the number of products that filtering by it would leave."""
    table, field = selection.table, FACET_FIELDS[name]
    values, members = _members(table, name)
    groups, owners = selection.column(field), selection.owners
    is_shared = field == "options"
    counted = groups if is_shared else table.products[field][selection.products]
    weights = np.bincount(counted, minlength=table.group_counts[field])[members[:, 1]]
    totals = np.bincount(members[:, 0], weights, minlength=len(values))
    counts = []
    # Several offers of a product may share a size or colour, so the likeliest values are counted again.
    for at in np.argsort(-totals, kind="stable")[: min(2 * most, np.count_nonzero(totals))]:
        key, label = values[at]
        count = totals[at]
        if is_shared:
            count = np.count_nonzero(np.diff(owners[table.group_flags(field, key)[groups]], prepend=0))
        counts.append((label, int(count)))
    return sorted(counts, key=lambda each: (-each[1], each[0]))[:most]


def _members(table: OfferTable, name: str) -> tuple[list[tuple[str, str]], Numbers]:
    """Return a facet's (key, label) values, and pairs of a value's index and a group that has it."""
    if name not in table.facet_members:
        values = table.files.keys.execute("SELECT key, label FROM facets WHERE facet = ?", (name,)).fetchall()
        indexes = {key: at for at, (key, _) in enumerate(values)}
        rows = table.files.keys.execute(
            """
            SELECT keys.key, group_number FROM facets CROSS JOIN keys ON field = ? AND keys.key = facets.key
            WHERE facet = ?
            """,
            (FACET_FIELDS[name], name),
        )
        members = np.array([(indexes[key], group) for key, group in rows], np.int32).reshape(-1, 2)
        table.facet_members[name] = values, members
    return table.facet_members[name]
