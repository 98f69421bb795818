"""Sheets with no order IDs. Their rows are never matched one by one: a later version replaces whole days."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list, lookup_key, quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.model import Order
from counterhand.ingest.orders.records import ORDER, Part, SheetVersion, StoredOrder

# Of 100. "Candel" is 83 like "Candle".
_LEAST_LIKENESS = 75


class _Row(NamedTuple):
    day: date | None
    name: str
    quantity: Decimal | None
    price: Decimal | None


def later_versions(parts: Mapping[int, tuple[Import, Part]]) -> dict[int, list[SheetVersion]]:
    """Return, for each of these parts that is a sheet with no IDs, the later versions of that sheet."""
    sheets = [(number, each.outlet, part.sheet) for number, (each, part) in parts.items() if part.sheet]
    return {
        number: [
            later
            for later_number, later_outlet, later in sheets
            if later_number > number and later_outlet == outlet and set(later.sheets) & set(sheet.sheets)
        ]
        for number, outlet, sheet in sheets
    }


def is_replaced(order: Order, sheet: SheetVersion, later: Iterable[SheetVersion]) -> bool:
    """`order` is as it is stored, with its days not yet placed in a zone."""
    return any(each.file_digest == sheet.file_digest or _spans(each, _day_of(order, each)) for each in later)


def place_sheet(
    history: History,
    added: Import,
    sheet: SheetVersion,
    orders: Sequence[StoredOrder],
    name: str,
    notes: Notes,
) -> None:
    """Record which earlier sheets this sheet is a version of. Raises if it overlaps any other sheet."""
    rows = Counter(_row_of(each.order(), sheet) for each in orders)
    days = {row.day for row in rows if row.day}
    sheet.first_day, sheet.last_day = min(days, default=date.max), max(days, default=date.min)
    parts = history.parts_of()
    earlier = {
        number: part.sheet
        for number, (each, part) in parts.items()
        if part.sheet and each.outlet == added.outlet and number not in history.new_parts
    }
    sheets = {
        name for each in earlier.values() if each.file_digest == sheet.file_digest for name in each.sheets
    }
    versions = later_versions(parts)
    standing = {n: _standing_rows(history, n, each, versions[n], sheet) for n, each in earlier.items()}
    overlapping = {n: own for n, own in standing.items() if days & {row.day for row in own}}
    shares = {
        n: 2.0 if sheets & set(earlier[n].sheets) else _share_kept(own, rows)
        for n, own in overlapping.items()
    }
    replaced_days: set[date | None] = set()
    for number in sorted(shares, key=shares.__getitem__, reverse=True):
        own_days = {row.day for row in overlapping[number]}
        if shares[number] > 1 or (shares[number] > 0.5 and not own_days & replaced_days):
            sheets.update(earlier[number].sheets)
            replaced_days |= own_days
            if shares[number] <= 1:
                _note_dropped(overlapping[number] - rows, name, notes)
        # Another stall's sheet may stand beside the one that is replaced, as it did before.
        elif unexplained := sorted(filter(None, (own_days & days) - replaced_days)):
            raise _overlap_error(name, unexplained, parts[number][0])
    history.changes.is_everything |= bool(sheets)
    sheet.sheets = sorted(sheets) or [sheet.file_digest]


def refuse_if_read_without_ids(history: History, added: Import, file_digest: str, name: str) -> None:
    """Rows that now have IDs cannot be matched with those that the same file gave when they had none."""
    for owner, part in history.parts_of().values():
        if part.sheet and part.sheet.file_digest == file_digest and owner.outlet == added.outlet:
            raise CounterhandError(
                Notice("read_without_ids", "remove_earlier", name=name, number=str(owner.number))
            )


def _note_dropped(rows: Counter[_Row], name: str, notes: Notes) -> None:
    kind = f"Earlier rows that {name} has changed or lacks, replaced because it is taken for a later version"
    for row in rows.elements():
        notes.count(kind, f"{quoted(row.name)} on {row.day}", "undo_and_name_outlet")


def _standing_rows(
    history: History, part: int, sheet: SheetVersion, later: Sequence[SheetVersion], new: SheetVersion
) -> Counter[_Row]:
    """Return the part's rows that no later version has replaced, on the days that the `new` sheet spans."""
    if sheet.last_day < new.first_day or new.last_day < sheet.first_day:
        return Counter()
    orders = (ORDER.decode(record) for (record,) in history.select([part], "record"))
    rows = (_row_of(order, new) for order in orders if not is_replaced(order, sheet, later))
    return Counter(row for row in rows if row.day and _spans(new, row.day))


def _share_kept(earlier: Counter[_Row], later: Counter[_Row]) -> float:
    """Return the share of the earlier rows that come again, as they were or with one cell corrected.

    It is 0 unless half of them come unchanged, since two stalls may sell the same things at other prices.
    It is 1 if the others were only deleted.
    """
    from rapidfuzz import fuzz

    unchanged = (earlier & later).total()
    if 2 * unchanged < earlier.total():
        return 0
    days = {row.day for row in earlier}
    if unchanged == sum(count for row, count in later.items() if row.day in days):
        return 1
    new_rows: dict[date | None, list[_Row]] = {}
    for row in (later - earlier).elements():
        new_rows.setdefault(row.day, []).append(row)
    corrected = 0
    for row in (earlier - later).elements():
        if 2 * (unchanged + corrected) > earlier.total():
            break
        for other in new_rows.get(row.day, ()):
            is_respelled = other[2:] == row[2:] and fuzz.ratio(other.name, row.name) >= _LEAST_LIKENESS
            if is_respelled or other.name == row.name:
                new_rows[row.day].remove(other)
                corrected += 1
                break
    return (unchanged + corrected) / earlier.total()


def _overlap_error(name: str, days: Sequence[date], earlier: Import) -> CounterhandError:
    number, files = str(earlier.number), comma_list(earlier.files, 3)
    return CounterhandError(
        Notice(
            "sheets_overlap", "name_outlet", name=name, days=comma_list(days, 3), number=number, files=files
        )
    )


def _row_of(order: Order, sheet: SheetVersion) -> _Row:
    (item,) = order.items
    price = item.unit_price if item.stated_amount is None else item.stated_amount
    return _Row(_day_of(order, sheet), lookup_key(item.product.name), item.quantity, price)


def _day_of(order: Order, sheet: SheetVersion) -> date | None:
    if not (time := order.created_at):
        return None
    return (time.astimezone(ZoneInfo(sheet.zone)) if time.tzinfo else time).date()


def _spans(sheet: SheetVersion, day: date | None) -> bool:
    """Every version spans the rows that have no day."""
    return day is None or sheet.first_day <= day <= sheet.last_day
