"""Format 2 of the history, which had one copy of each order, in two files named after their snapshot.

NAME.sqlite lists the orders and their parts. An order's `record` is its JSON, or an ID in NAME.records.
"""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path
from typing import get_args

from msgspec import Struct, msgpack, structs
from msgspec.json import decode

from counterhand.core.parallel import batched
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.file import history_path
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.products import keep_products
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.model import Event, Order, OrderedProduct, Unrecorded
from counterhand.ingest.orders.names_and_addresses import mask_addresses
from counterhand.ingest.orders.product_lookup import ProductLookup
from counterhand.ingest.orders.records import ORDER, Part, ProductList, SheetVersion, StoredOrder
from counterhand.snapshots.checksums import FileChecksum, damaged_files
from counterhand.snapshots.manifest import Manifest

# A word in the name of a part's format, and that format's outlet.
_OUTLETS = ("shopify", "woocommerce", "etsy", "square", "sheet", "database")
# The ID that a row of a sheet with no IDs was given.
_MADE_ID = re.compile(r"R[0-9A-F]{12}-\d+")
# That format stored a part's data gaps as sentences. These are words of each, and its code.
_GAPS = {
    "No order statuses": "all_count_as_paid",
    "days without times": "etsy_no_times",
    "beyond its stated parts": "etsy_inferred_tax",
    "do not say what was sold": "etsy_no_lines",
    "have no totals": "etsy_no_totals",
    "orders of their own": "square_credit_notes",
}


class _BuildState(Struct):
    # The JSON of a `FileChecksum` of NAME.records.
    records_checksum: str = ""


def files_in(home: Path) -> list[Path]:
    own = history_path(home)
    return [path for path in own.parent.glob("*") if path.suffix in (".sqlite", ".records") and path != own]


def served_and_kept(home: Path, served: Manifest | None, kept: Manifest | None) -> list[Path]:
    """Return the history that was kept for undo, if there is one, and then the one that was served."""
    paths = sorted(
        (path for path in files_in(home) if path.suffix == ".sqlite"), key=lambda path: path.stat().st_mtime
    )
    if not served:
        return paths[-2:]
    own = [path for path in paths if path.stem == served.folder]
    return own and [path for path in paths if kept and path.stem == kept.folder and path not in own] + own


def take(history: History, path: Path, zone: tzinfo) -> None:
    """Make an import of each of the old history's parts. All the readings of a live shop make one."""
    with closing(_open(path)) as old:
        (fingerprint,) = old.execute("SELECT customer_key FROM about").fetchone()
        listing_part, record = old.execute("SELECT part, record FROM product_list").fetchone() or (0, b"")
        listed = decode(record, type=ProductList) if record else None
        made_at = datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
        imports: dict[object, Import] = {}
        for number, part_record in old.execute("SELECT id, record FROM parts ORDER BY id").fetchall():
            part = _converted_part(part_record, fingerprint)
            if (part.shop or number) not in imports:
                imports[part.shop or number] = _new_import(
                    history, part.format, made_at, is_added=bool(imports)
                )
            history.add_part(added := imports[part.shop or number], part)
            costs = _Costs(
                listed if number != listing_part and part.uses_listed_costs and not part.shop else None
            )
            _take_orders(
                history,
                old,
                number,
                part,
                _Converter(added.outlet, part, costs, number == listing_part, zone),
            )
        if not imports:
            raise sqlite3.DatabaseError("the history has no parts")
        events = [
            decode(each, type=Event)
            for (each,) in old.execute("SELECT record FROM shop_events ORDER BY rowid")
        ]
        history.store_shop_events(part, list(map(_masked, events)))
    if listed:
        owner = imports.get(decode(record).get("shop") or listing_part)
        owner = owner or _new_import(history, "Shopify product export", made_at, is_added=True)
        is_for_any_line = all(each.uses_listed_costs for each in owner.parts)
        keep_products(history, owner, listed, Notes(), is_for_any_line=is_for_any_line)
    history.contents.may_hold_typed_text = history.contents.may_hold_tracking_numbers = True


def _open(path: Path) -> sqlite3.Connection:
    records = path.with_suffix(".records")
    old = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)
    try:
        for (state,) in old.execute("SELECT record FROM build"):
            written = msgpack.decode(state, type=_BuildState).records_checksum
            checksums = {records.name: FileChecksum.model_validate_json(written)} if written else {}
            if damaged_files(path.parent, checksums, read_all=True):
                raise sqlite3.DatabaseError("the file of records is not as it was written")
        if records.exists():
            old.execute("ATTACH ? AS shared", [f"{records.absolute().as_uri()}?mode=ro&immutable=1"])
        else:
            old.execute("CREATE TEMP TABLE records (id INTEGER PRIMARY KEY, record BLOB)")
    except BaseException:
        old.close()
        raise
    return old


def _converted_part(record: bytes, fingerprint: str) -> Part:
    part = decode(record, type=Part)
    part.key_fingerprint, part.is_shops_own = fingerprint, bool(part.shop) or "database" in part.format
    codes = [code for gap in part.gaps for words, code in _GAPS.items() if words in gap]
    if "Square" in part.format:
        codes = ["square_no_statuses" if code == "all_count_as_paid" else code for code in codes]
        part.coverage = replace(part.coverage, unrecorded=frozenset(("shipping", "tips")))
    elif "sheet" in part.format:
        part.coverage = replace(part.coverage, unrecorded=frozenset(get_args(Unrecorded)))
    part.item_gaps = [code for code in codes if code == "etsy_no_lines"]
    part.gaps = [code for code in codes if code not in part.item_gaps]
    return part


def _new_import(history: History, format_name: str, at: datetime, *, is_added: bool) -> Import:
    """The names of the files were not kept, so the name of their format stands for them."""
    added = history.add_import(next(name for name in _OUTLETS if name in format_name.lower()), at)
    added.files, added.is_added = [format_name], is_added
    return added


class _Costs:
    """The newest list gave every line its cost. Each line keeps the cost that it was served with."""

    def __init__(self, listed: ProductList | None) -> None:
        self._currency = listed.currency if listed else ""
        self._lookup: ProductLookup[OrderedProduct] = ProductLookup(listed.products if listed else ())

    def give(self, order: Order) -> None:
        for item in order.items if order.currency == self._currency else ():
            if (listed := self._lookup.find(item.product.sku, item.product.name)) and listed.cost is not None:
                item.unit_cost = listed.cost


class _Converter:
    def __init__(self, outlet: str, part: Part, costs: _Costs, has_own_list: bool, zone: tzinfo) -> None:
        self._outlet, self._part, self._costs, self.zone = outlet, part, costs, zone
        self._keeps_listed_ids = has_own_list or bool(part.shop)

    def stored(self, record: bytes, remote_id: str | None) -> StoredOrder:
        order = ORDER.decode(record)
        self._costs.give(order)
        for item in order.items:
            listed_id = item.product.listed_id if self._keeps_listed_ids else ""
            item.product = structs.replace(item.product.as_on_a_line(), listed_id=listed_id)
        order.events = list(map(_masked, order.events))
        if self._outlet in ("etsy", "square"):
            order.platform_id = order.id
        if self._outlet == "square":
            order.status = "delivered"
        if remote_id:
            remote_id = remote_id.removeprefix(f"{self._part.shop}/")
            order.platform_id = remote_id.rpartition("/")[2]
        for name in ("created_at", "paid_at", "shipped_at") if self._outlet in ("etsy", "sheet") else ():
            # A day with no time was stored as its midnight.
            if (moment := getattr(order, name)) and (local := moment.astimezone(self.zone)).time() == time():
                setattr(order, name, local.replace(tzinfo=None))
                order.has_days = True
        return StoredOrder.of(order, remote_id)


def _take_orders(
    history: History, old: sqlite3.Connection, number: int, part: Part, converter: _Converter
) -> None:
    rows = old.execute(
        """
        SELECT iif(typeof(o.record) = 'integer', coalesce(r.record, x''), o.record), remote_id
        FROM orders o LEFT JOIN records r ON r.id = o.record WHERE part = ? ORDER BY created_at
        """,
        [number],
    )
    for batch in batched(rows):
        history.hold(
            part.number, history.store([converter.stored(*row) for row in batch]), history.contents.step
        )
    query = "SELECT min(key), min(created_at), max(created_at) FROM orders WHERE part = ?"
    key, *ends = old.execute(query, [number]).fetchone()
    if key and _MADE_ID.fullmatch(key):
        name = f"part {part.number}"
        days = [datetime.fromtimestamp(end, converter.zone).date() for end in ends if end is not None]
        part.sheet = SheetVersion(name, str(converter.zone), [name], *days)


def _masked(event: Event) -> Event:
    """That format left addresses in messages. Names cannot be found any longer."""
    return Event(event.type, mask_addresses(event.message), event.time)
