"""The rows of Shopify's orders export, with each order once however often the file repeats it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from counterhand.core.progress import Progress
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.tables import Cells
from counterhand.ingest.orders.copies import one_copy
from counterhand.ingest.orders.export_table import ExportTable
from counterhand.snapshots.orders.model import order_id

_Entry = tuple[Row, dict[str, str]]
_CHANGING_FIELDS = ("financial_status", "fulfillment", "closed_at", "total", "refunded")

# No text of these is kept as it stands, so a cell that shifted into one can reveal nothing.
UNQUOTED_COLUMNS = {
    "email": "Email",
    "phone": "Phone",
    "shipping_country": "Shipping Country",
    "billing_country": "Billing Country",
    "shipping_province": "Shipping Province",
    "billing_province": "Billing Province",
    "shipping_name": "Shipping Name",
    "billing_name": "Billing Name",
    "line_discount": "Lineitem discount",
    "first_tax": "Tax 1 Name",
    "second_tax": "Tax 2 Name",
}


def key_of(cells: Mapping[str, str]) -> str:
    return order_id(as_id(cells["id"]))


def has_order_fields(cells: Mapping[str, str]) -> bool:
    """True on an order's first row. Its later rows hold only a line item."""
    return bool(cells["total"] or cells["financial_status"])


def line_of(cells: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(cells[field] for field in ("name", "sku", "quantity", "price"))


class OrderRows:
    def __init__(self, export: ExportTable) -> None:
        self._export = export
        # The orders that the file holds more than once. Complete once the rows have been read.
        self.repeated: set[str] = set()

    def read(self, progress: Progress) -> Iterator[_Entry]:
        export, at = self._export, self._export.at
        first_rows = Counter(
            order_id(as_id(row.cell(at["id"])))
            for row in export.table.rows()
            if row.cell(at["total"]) or row.cell(at["financial_status"])
        )
        held: dict[str, list[_Entry]] = defaultdict(list)
        for row, cells in export.rows(
            progress, unpublished=UNQUOTED_COLUMNS, may_hold_private=has_order_fields
        ):
            key = key_of(cells)
            if not key or not (cells["financial_status"] or cells["created_at"] or cells["name"]):
                export.fault("Rows that are no order's, left out", row)
            elif first_rows[key] > 1:
                held[key].append((row, cells))
            else:
                yield row, cells
        for key, entries in held.items():
            yield from self._once(key, entries)

    def _once(self, key: str, entries: list[_Entry]) -> Iterator[_Entry]:
        firsts = [entry for entry in entries if has_order_fields(entry[1])]
        versions = {tuple(cells[field] for field in _CHANGING_FIELDS) for _, cells in firsts}
        copies = len(firsts) or 1
        if len(firsts) == len(entries):
            # A sheet whose blanks were filled down repeats the order's fields beside each line.
            copies = max(math.gcd(*Counter(line_of(cells) for _, cells in entries).values()), len(versions))
        kept, lines_agree = one_copy(entries, copies, lambda entry: line_of(entry[1]))
        if copies > 1:
            self.repeated.add(key)
        if not lines_agree or len(versions) > 1:
            kind = "Orders whose copies differ, taken from the furthest along with each line once"
            self._export.fault(kind, firsts[0][0])
        newest = max(firsts, key=_progress, default=None)
        kept_rows = {row.number for row, _ in kept}
        if newest and newest is not firsts[0]:
            # The order's own fields are taken from the first row that has them.
            yield newest[0], Cells(newest[1], name="", sku="", quantity="", price="")
        for entry in entries:
            row, cells = entry
            if row.number in kept_rows:
                yield row, cells
                continue
            self._export.fault("Rows of an order that came earlier in the file, left out", row)
            if entry is firsts[0]:
                # Its line was taken from another row, but the order's own fields are still needed.
                cells.update(name="", sku="", quantity="", price="")
                yield row, cells


def _progress(entry: _Entry) -> tuple[object, ...]:
    cells = entry[1]
    refunded = re.sub(r"\D", "", cells["refunded"])[:18]
    is_fulfilled, is_paid = cells["fulfillment"].lower() == "fulfilled", bool(cells["paid_at"])
    return bool(cells["closed_at"]), int(refunded or 0), is_fulfilled, is_paid
