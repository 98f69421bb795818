"""Looking up orders, events and products in an open snapshot."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Row
from typing import Literal, NamedTuple

from counterhand.core.errors import RequestError
from counterhand.core.notices import Notice, from_json
from counterhand.core.periods import TimeRange
from counterhand.core.text import comma_list, lookup_key, quoted
from counterhand.snapshots.orders.metrics.definitions import ORDER_NUMBER, ROWS, Dimension
from counterhand.snapshots.orders.metrics.query import Query, in_range
from counterhand.snapshots.orders.model import NONE, Cause, OrderStatus, order_id
from counterhand.snapshots.orders.reader import OrdersReader

OrderPart = Literal["items", "payments", "shipments", "signals", "events"]
OrderSort = Literal["newest", "oldest", "largest", "smallest"]

MAX_CANDIDATE_EVENTS = 10_000

_OLDEST_FIRST = "o.created_at, length(o.own_id), o.own_id, o.outlet"
_NEWEST_FIRST = "o.created_at DESC, length(o.own_id) DESC, o.own_id DESC, o.outlet DESC"

_TOTAL = "total / (SELECT scale FROM currencies WHERE code = currency)"
_HOLDS_GOODS = """EXISTS (
    SELECT 1 FROM item_rows WHERE number = o.number AND goods IN (SELECT value FROM json_each(?))
)"""
_HOLDS_TEXT = f"""(
    instr(o.key, ?) OR outlet || ':' || o.key = ?
    OR promo_code IN (SELECT value FROM json_each(?)) OR {_HOLDS_GOODS}
)"""

_PARTS: dict[OrderPart, str] = {
    "items": "SELECT * FROM item_rows JOIN goods ON goods.id = goods WHERE number = ? ORDER BY line",
    "payments": "SELECT * FROM payment_rows WHERE number = ? ORDER BY line DESC",
    "shipments": "SELECT * FROM shipment_rows WHERE number = ? ORDER BY line DESC",
    "signals": "SELECT * FROM signal_rows WHERE number = ? ORDER BY line",
    "events": "SELECT * FROM event_rows WHERE number = ? ORDER BY rowid DESC",
}


class MatchedRows(NamedTuple):
    rows: list[Row]
    total: int


@dataclass(frozen=True)
class OrderFilter:
    span: TimeRange
    status: OrderStatus | None = None
    cause: Cause | None = None
    promo_codes: Sequence[str] | None = None
    goods: Sequence[int] | None = None
    has_refund: bool | None = None
    is_partly_shipped: bool | None = None
    sort: OrderSort = "newest"
    outlets: Sequence[str] | None = None
    countries: Sequence[str] | None = None
    # In whole units of each order's own currency.
    min_total: float | None = None
    max_total: float | None = None
    has_promo_code: bool | None = None
    owes_money: bool | None = None
    search: "OrderSearch | None" = None


class OrderSearch(NamedTuple):
    """Text to find in an order's ID, with the discount codes and the goods that hold it."""

    key: str
    promo_codes: Sequence[str]
    goods: Sequence[int]

    @classmethod
    def of(cls, reader: OrdersReader, text: str) -> "OrderSearch":
        """SQLite ignores the case of ASCII letters only, so codes and names are compared here."""
        key, rows = lookup_key(order_id(text)) or text, reader.database.execute
        codes = [
            code for (code,) in rows("SELECT DISTINCT promo_code FROM order_rows WHERE promo_code NOT NULL")
        ]
        goods = [
            number
            for number, *names in rows("SELECT id, name, sku FROM goods")
            if any(key in lookup_key(name) for name in names if name)
        ]
        return cls(key, [code for code in codes if key in lookup_key(code)], goods)


def find_order(reader: OrdersReader, written: str) -> Row:
    wanted = order_id(written)
    if order := _order(reader, wanted):
        return order
    if not (newest := reader.value(f"SELECT own_id FROM order_rows o ORDER BY {_NEWEST_FIRST} LIMIT 1")):
        raise RequestError(Notice("no_order_at_all", text=quoted(wanted)))
    # People say 1042 for PS-1042, and models say "order 1042".
    prefix, number = re.split(r"\d", newest)[0], re.sub(r"^\D*", "", wanted)
    if number and (near := _order(reader, prefix + number)):
        raise RequestError(Notice("similar_order", text=quoted(wanted), meant=near["id"]))
    raise RequestError(Notice("no_order", "find_ids", text=quoted(wanted), names=quoted(newest)))


def order_rows_of(reader: OrdersReader, order: Row, part: OrderPart, most: int) -> tuple[list[Row], bool]:
    """Return up to `most` rows, and whether there are more.

    Items and signals are the first ones. Dated rows are the latest ones, listed oldest first.
    """
    rows = reader.database.execute(f"{_PARTS[part]} LIMIT ?", [order["number"], most + 1]).fetchall()
    kept = rows[:most]
    return kept[::-1] if _PARTS[part].endswith("DESC") else kept, len(rows) > most


def gaps_of(reader: OrdersReader, order: Row) -> list[str]:
    return list(
        map(from_json, json.loads(reader.value("SELECT gaps FROM gap_lists WHERE id = ?", order["gaps"])))
    )


def _matching(wanted: OrderFilter) -> tuple[str, list[object]]:
    """Return the FROM and WHERE clauses, and their parameters."""
    conditions = {
        "cause = ?": wanted.cause,
        "status = ?": wanted.status,
        "coalesce(promo_code, '') IN (SELECT value FROM json_each(?))": _as_json(wanted.promo_codes),
        "(status = 'refunded' OR coalesce(refunded, 0) > 0) = ?": wanted.has_refund,
        "is_partly_shipped = ?": wanted.is_partly_shipped,
        "outlet IN (SELECT value FROM json_each(?))": _as_json(wanted.outlets),
        "coalesce(country, '') IN (SELECT value FROM json_each(?))": _as_json(wanted.countries),
        f"{_TOTAL} >= ?": wanted.min_total,
        f"{_TOTAL} <= ?": wanted.max_total,
        "(promo_code NOT NULL) = ?": wanted.has_promo_code,
        "(coalesce(outstanding, 0) > 0) = ?": wanted.owes_money,
        _HOLDS_GOODS: _as_json(wanted.goods),
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    # CROSS JOIN makes SQLite start from the few orders with a signal.
    tables = (
        "signal_rows s CROSS JOIN order_rows o ON o.number = s.number" if wanted.cause else "order_rows o"
    )
    clauses = [in_range("o.created_at", wanted.span), *given]
    values: list[object] = list(given.values())
    if search := wanted.search:
        clauses.append(_HOLDS_TEXT)
        values += [search.key, search.key, _as_json(search.promo_codes), _as_json(search.goods)]
    return f"FROM {tables} WHERE {' AND '.join(clauses)}", values


def sum_totals(
    reader: OrdersReader, wanted: OrderFilter, column: Literal["total", "outstanding", "to_refund"] = "total"
) -> dict[str, int]:
    """Return the sum of the orders' known amounts, by currency. `to_refund` needs a cause."""
    clauses, given = _matching(wanted)
    query = f"SELECT currency, sum({column}) {clauses} AND {column} NOT NULL GROUP BY 1 ORDER BY 1"
    return dict(map(tuple, reader.database.execute(query, given)))


def count_orders(reader: OrdersReader, wanted: OrderFilter, by: Dimension) -> dict[str, int]:
    """Return how many of the orders have each of the dimension's keys."""
    clauses, given = _matching(wanted)
    numbers = [number for (number,) in reader.database.execute(f"SELECT o.number {clauses}", given)]
    rows = reader.rows(Query([ROWS], [by], {ORDER_NUMBER: numbers}))
    # Shoppers type one code in any letter case.
    spellings = dict(map(tuple, reader.database.execute("SELECT * FROM spellings"))) if by.is_list else {}
    counts: Counter[str] = Counter()
    for row in rows:
        key = row[f"{by.name}_key"]
        counts[spellings.get(lookup_key(key), key) or NONE] += row[ROWS.name]
    return counts


def find_orders(reader: OrdersReader, wanted: OrderFilter, limit: int, offset: int) -> MatchedRows:
    clauses, given = _matching(wanted)
    count = reader.value(f"SELECT count(*) {clauses}", *given)
    order = {
        "newest": _NEWEST_FIRST,
        "oldest": _OLDEST_FIRST,
        "largest": f"total DESC, {_NEWEST_FIRST}",
        "smallest": f"total NULLS LAST, {_NEWEST_FIRST}",
    }[wanted.sort]
    if wanted.sort in ("largest", "smallest") and len(reader.currencies) > 1:
        order = f"currency != (SELECT json_extract(record, '$.currency') FROM about), currency, {order}"
    to_refund = "s.to_refund" if wanted.cause else "NULL AS to_refund"
    query = f"SELECT o.*, {to_refund} {clauses} ORDER BY {order} LIMIT ? OFFSET ?"
    return MatchedRows(reader.database.execute(query, [*given, limit, offset]).fetchall(), count)


def goods_with_sku(reader: OrdersReader, sku: str) -> list[int]:
    """What has no SKU goes by its name."""
    rows, key = reader.database.execute("SELECT id, key FROM goods WHERE key NOT NULL"), lookup_key(sku)
    return [row["id"] for row in rows if lookup_key(row["key"]) == key]


def _as_json(values: Sequence[object] | None) -> str | None:
    return None if values is None else json.dumps(values)


def newest_events(
    reader: OrdersReader, query: str | None, order: Row | None, span: TimeRange, limit: int
) -> MatchedRows:
    key = lookup_key(query) if query else None
    conditions = {
        "e.rowid IN (SELECT value FROM json_each(?))": _candidate_events(reader, key)
        if key and not order
        else None,
        "instr(folded, ?)": key,
        "e.number = ?": order["number"] if order else None,
        "time >= ?": math.ceil(span.start.timestamp()) if span.start else None,
        "time < ?": math.ceil(span.end.timestamp()) if span.end else None,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    where = " AND ".join(given) or "1"
    rows = reader.database.execute(
        f"""SELECT o.id AS order_id, time, type, message
        FROM event_rows e LEFT JOIN order_rows o USING (number)
        WHERE {where} ORDER BY time DESC, {_NEWEST_FIRST}, e.rowid DESC LIMIT ?""",
        [*given.values(), limit + 1],
    ).fetchall()
    if len(rows) <= limit:
        return MatchedRows(rows, len(rows))
    return MatchedRows(
        rows[:limit], reader.value(f"SELECT count(*) FROM event_rows e WHERE {where}", *given.values())
    )


def _candidate_events(reader: OrdersReader, key: str) -> str | None:
    """Return, as JSON, the rowids of events with all of the text's trigrams. None means a scan is as fast."""
    trigrams = dict.fromkeys(key[at : at + 3].replace('"', '""') for at in range(len(key) - 2))
    if not trigrams:
        return None
    query = "SELECT rowid FROM event_trigrams WHERE event_trigrams MATCH ? LIMIT ?"
    rows = reader.database.execute(
        query, [" ".join(f'"{each}"' for each in trigrams), MAX_CANDIDATE_EVENTS + 1]
    )
    events = [rowid for (rowid,) in rows]
    return json.dumps(events) if len(events) <= MAX_CANDIDATE_EVENTS else None


def find_product(reader: OrdersReader, sku: str) -> MatchedRows:
    """Return one product with this SKU, preferring an active one, and the count, since shops repeat SKUs."""
    key = lookup_key(sku)
    query = "SELECT * FROM product_rows WHERE key = ? ORDER BY sku = ? DESC, is_active DESC, rowid"
    if rows := reader.database.execute(query, [key, sku]).fetchall():
        return MatchedRows(rows[:1], len(rows))
    if reader.value("SELECT 1 FROM product_rows") is None:
        raise RequestError(Notice("no_product_list", "add_products"))
    query = "SELECT sku, name FROM product_rows WHERE instr(folded_name, :key) OR instr(key, :key) LIMIT 5"
    near = [f"{quoted(row['sku'])} ({row['name']})" for row in reader.database.execute(query, {"key": key})]
    raise RequestError(Notice("similar_sku" if near else "no_sku", text=quoted(sku), names=comma_list(near)))


def _order(reader: OrdersReader, wanted: str) -> Row | None:
    """`wanted` is an ID, or an outlet, a colon and an ID. Letter case decides only between two such IDs."""
    outlet, _, own_id = wanted.partition(":")
    query = "SELECT * FROM order_rows WHERE key = ? OR (key = ? AND outlet = ?) ORDER BY outlet"
    keys = [lookup_key(text) for text in (wanted, order_id(own_id), outlet)]
    found: list[Row] = reader.database.execute(query, keys).fetchall()
    found = [row for row in found if row["id"] == wanted] or found
    if len({row["outlet"] for row in found}) > 1:
        names = comma_list(quoted(row["id"]) for row in found)
        raise RequestError(Notice("several_orders", text=quoted(wanted), names=names), code="several_orders")
    return found[0] if found else None
