"""Fresha's export of services. Its headers are translated, but its columns keep their order."""

import re
from itertools import islice

from counterhand.core.text import clean_line, lookup_key
from counterhand.ingest.formats.numbers import is_amount
from counterhand.ingest.formats.tables import Cells, Table
from counterhand.ingest.sources.services_file.terms import FROM_WORDS

NAME = "Fresha service list"

# For each field, its English header and its place.
_COLUMNS = {
    "name": ("Service Name", 0),
    "price": ("Retail Price", 1),
    "duration": ("Duration", 2),
    "summary": ("Description", 5),
    "category": ("Category Name", 6),
    "visible": ("Online Booking", 9),
    "id": ("Service ID", 13),
}
_WIDTH = 15
_ROWS_TO_JUDGE = 20
_DURATION = re.compile(r"\d+ ?[^\W\d]+\.?(?: \d+ ?[^\W\d]+\.?)?")
_DASH = re.compile(" [-–—] ")
_FROM = re.compile(rf"(?i){_DASH.pattern}({FROM_WORDS})$")


def columns_of(table: Table) -> dict[str, int] | None:
    """Return each field's column, or None if the table is not Fresha's."""
    if all(table.has(_COLUMNS[field][0]) for field in ("name", "price", "visible", "id")):
        return table.columns({field: [header] for field, (header, _) in _COLUMNS.items()})
    if len(table.header.cells) != _WIDTH or is_amount(table.header.cell(1)):
        return None
    at, rows = (
        {field: place for field, (_, place) in _COLUMNS.items()},
        list(islice(table.rows(), _ROWS_TO_JUDGE)),
    )
    fits = all(
        is_amount(row.cell(at["price"]))
        and _DURATION.fullmatch(row.cell(at["duration"]))
        and re.fullmatch(r"\d*(\.0)?", row.cell(at["id"]))
        for row in rows
    )
    return at if fits and any(row.cell(at["id"]) for row in rows) else None


def adapt(cells: Cells) -> None:
    """A name may end in " - From", or in " - " and a variant's name. A service's variants share its ID."""
    name = clean_line(cells["name"])
    if is_from := _FROM.search(name):
        name, cells["price"] = name[: is_from.start()], f"{lookup_key(is_from[1])} {cells['price']}"
    cells["name"] = name
    cells["id"] = cells["id"] and " ".join([cells["id"].removesuffix(".0"), *_DASH.split(name, 1)[1:]])
