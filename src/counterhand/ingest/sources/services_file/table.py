"""Services from a table with a row for each."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from counterhand.core.errors import BadValueError, CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import clean_line, quoted, shorten
from counterhand.ingest.catalog.product_table import ProductTable
from counterhand.ingest.catalog.table_checks import is_shown, looks_like_visibility
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.tables import Cells, Table
from counterhand.ingest.sources.services_file.terms import PriceReader, read_link, read_minutes
from counterhand.snapshots.catalog.tokenizer import fold
from counterhand.snapshots.services.model import MAX_ID_LENGTH, MAX_LIST_LENGTH, MAX_TEXT_LENGTH, ServiceOffer

# These tell two services of one name apart, the first that does.
_TELLING_FIELDS = ("name", "category", "duration", "price")


class TableOffers(NamedTuple):
    offers: list[ServiceOffer]
    hidden: int


def read_table(
    table: Table,
    at: Mapping[str, int],
    context: ImportContext,
    adapt: Callable[[Cells], None] = lambda _: None,
    *,
    publishes_all: bool = False,
) -> TableOffers:
    """`at` is each field's column, and no other is published. `adapt` rewrites a platform's cells."""
    rows = _service_rows(table, at, context)
    for _, cells in rows:
        adapt(cells)
    prices = PriceReader(lambda: (cells["price"] for _, cells in rows), context)
    deciding = [] if publishes_all else _visibility_columns(table, at, rows, context)
    offers, hidden = dict[str, ServiceOffer](), 0
    # Hidden rows count here too, so that showing one changes no other's ID.
    for (row, cells), service_id in zip(rows, _ids([cells for _, cells in rows]), strict=True):
        if not all(is_shown(table.header.cell(column), row.cell(column)) for column in deciding):
            hidden += 1
        elif service_id in offers and cells["id"]:
            raise CounterhandError(f"{table.file_name}: two services have the ID {quoted(service_id)}.")
        elif service_id in offers:
            context.notes.about_row(row.number, "left out, because it repeats an earlier row")
        else:
            try:
                offers[service_id] = _offer(
                    service_id, row, cells, table.header.cell(at.get("duration")), prices, context
                )
            except BadValueError as error:
                context.leave_out(row.number, error)
    return TableOffers(list(offers.values()), hidden)


def _service_rows(table: Table, at: Mapping[str, int], context: ImportContext) -> list[tuple[Row, Cells]]:
    rows = []
    for row, cells, lines_up in ProductTable(table, at, context, prices=()).rows():
        if not cells["name"]:
            context.notes.about_row(row.number, "left out, because it has no name")
        elif len(at) > 1 and sum(bool(cell.strip()) for cell in row.cells) == 1:
            context.notes.about_row(row.number, "left out, because it has only a name, as a heading does")
        elif lines_up:
            rows.append((row, cells))
    return rows


def _visibility_columns(
    table: Table, at: Mapping[str, int], rows: list[tuple[Row, Cells]], context: ImportContext
) -> list[int]:
    """A column that was not named gives no value, but may keep a service from being published."""
    if "visible" in at:
        return [at["visible"]]
    columns = [
        column
        for column, name in enumerate(table.header.cells)
        if column not in at.values()
        and looks_like_visibility(name)
        and any(row.cell(column) for row, _ in rows)
    ]
    for column in columns:
        text = quoted(table.header.cell(column))
        context.notes.about_file(Notice("unnamed_column", "name_visible", text=text, kind="visibility"))
    return columns


def _offer(
    service_id: str, row: Row, cells: Cells, duration_header: str, prices: PriceReader, context: ImportContext
) -> ServiceOffer:
    def text(field: str) -> str:
        return shorten(plain_line(cells[field]), MAX_TEXT_LENGTH)

    def items(field: str, separators: str) -> list[str]:
        parts = (shorten(clean_line(each), MAX_TEXT_LENGTH) for each in re.split(separators, cells[field]))
        return list(filter(None, parts))[:MAX_LIST_LENGTH]

    offer = ServiceOffer(
        id=service_id,
        name=text("name"),
        summary=text("summary"),
        tags=items("tags", "[,;\n]"),
        inputs=items("inputs", "[;\n]"),
        exclusions=items("exclusions", "[;\n]"),
        category=text("category") or None,
        price=prices.read(clean_line(cells["price"]), row.number),
    )
    with context.optional("duration", row.number):
        offer.duration_minutes = read_minutes(clean_line(cells["duration"]), duration_header)
    with context.optional("booking link", row.number):
        offer.booking_url = read_link(cells["booking_url"])
    return offer


def _ids(rows: list[Cells]) -> list[str]:
    """An ID depends on no row's place, so it stays the same when the sheet is sorted or grows."""
    ids = [_as_service_id(as_id(cells["id"]) or cells["name"]) for cells in rows]
    for count in range(2, len(_TELLING_FIELDS) + 1):
        uses = Counter(ids)
        ids = [
            _as_service_id(" ".join(cells[field] for field in _TELLING_FIELDS[:count]))
            if uses[each] > 1 and not cells["id"]
            else each
            for each, cells in zip(ids, rows, strict=True)
        ]
    return ids


def _as_service_id(text: str) -> str:
    """A hash stands for what cannot be kept: letters of another script, or a long name's end."""
    folded = fold(re.sub("['’]", "", clean_line(text).lower()))
    kept = "-".join(re.findall("[a-z0-9]+", folded))
    if kept and len(kept) <= MAX_ID_LENGTH and all(each.isascii() for each in folded if each.isalnum()):
        return kept
    return f"{kept[: MAX_ID_LENGTH - 9]}-{hashlib.sha256(folded.encode()).hexdigest()[:8]}".lstrip("-")
