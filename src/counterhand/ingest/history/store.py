"""Reading and writing the history's tables."""

import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from msgspec.json import decode, encode

from counterhand.core.periods import utc_now
from counterhand.core.sqlite_rows import insert_rows
from counterhand.ingest.history.file import open_checked
from counterhand.ingest.history.imports import Contents, Import
from counterhand.ingest.orders.model import Event
from counterhand.ingest.orders.records import Part, StoredOrder

# Past this many changed orders their keys are not collected, and the whole snapshot is built.
_MAX_CHANGED = 50_000
_HOLDS_COPY = "h.first <= c.id AND h.last >= c.id AND h.part IN (SELECT value FROM json_each(:parts))"


class Holding(NamedTuple):
    """A part's copy of an order."""

    copy: int
    key: str
    record: bytes
    part: int
    # The step since which the part has held the order.
    step: int


# The last three fields of a `Holding`, which are all that it takes to make an order of it.
Held = tuple[bytes, int, int]


@dataclass
class Changes:
    """What has changed since the history was opened, so that a build can redo only that."""

    # True once any order may have changed.
    is_everything: bool = False
    keys: set[str] = field(default_factory=set)
    # Each live part that was read again, with the time as of which it was known before.
    earlier_times: dict[int, datetime] = field(default_factory=dict)
    has_new_products: bool = False

    def add_keys(self, keys: Iterable[str]) -> None:
        if not self.is_everything:
            self.keys.update(keys)
            self.is_everything = len(self.keys) > _MAX_CHANGED


class History:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database, self.changes = database, Changes()
        row = database.execute("SELECT record FROM contents").fetchone()
        self.contents = decode(row[0], type=Contents) if row else Contents()
        # The version that was opened. `contents` has the next one, for when it is saved.
        self.opened_version = self.contents.version
        self.contents.version, self.contents.step = secrets.token_hex(8), self.contents.step + 1
        # The numbers of the parts that were added since it was opened.
        self.new_parts: set[int] = set()
        # Set once something was erased, so that no trace of it is left in the file.
        self.has_erased = False

    @property
    def imports(self) -> list[Import]:
        """The imports in use, oldest first."""
        return [self.contents.imports[number] for number in self.contents.in_use]

    @property
    def with_products(self) -> list[Import]:
        """The catalog and the imports in use, where they have a list of products."""
        return [each for each in (self.contents.catalog, *self.imports) if each and each.products]

    def parts_of(self, imports: Iterable[int] | None = None) -> dict[int, tuple[Import, Part]]:
        """Return the parts of these imports, or of those in use, by their numbers."""
        every = (self.contents.imports[n] for n in (self.contents.in_use if imports is None else imports))
        return {part.number: (each, part) for each in every for part in each.parts}

    def add_import(self, outlet: str, at: datetime | None = None) -> Import:
        contents = self.contents
        contents.last_import += 1
        at = at or utc_now().replace(microsecond=0)
        added = Import(contents.last_import, at, outlet, contents.step, contents.step)
        contents.imports[added.number] = added
        contents.in_use.append(added.number)
        return added

    def add_part(self, to: Import, part: Part) -> None:
        self.contents.last_part += 1
        part.number, to.last_step = self.contents.last_part, self.contents.step
        to.parts.append(part)
        self.new_parts.add(part.number)

    def use(self, imports: Iterable[int]) -> None:
        """Put these imports in use, in place of those that are."""
        self.contents.in_use, self.changes.is_everything = list(imports), True

    def holdings(self, parts: Collection[int]) -> Iterator[tuple[str, list[Held]]]:
        """Yield each key with all that these parts hold of it, in the order in which keys were stored."""
        query = f"""
            SELECT c.key, c.record, h.part, h.step
            FROM copies earliest CROSS JOIN copies c USING (key) CROSS JOIN holds h
            WHERE earliest.id = (SELECT min(id) FROM copies WHERE key = earliest.key) AND {_HOLDS_COPY}
            ORDER BY earliest.id
        """
        for key, rows in groupby(self.database.execute(query, {"parts": _as_json(parts)}), itemgetter(0)):
            yield key, [row[1:] for row in rows]

    def holdings_of(
        self, parts: Collection[int], values: Iterable[str], column: str = "key"
    ) -> dict[str, list[Holding]]:
        """Return what these parts hold of the orders that have one of these keys, or remote IDs."""
        query = f"""
            SELECT c.{column}, c.id, c.key, c.record, h.part, h.step FROM copies c CROSS JOIN holds h
            WHERE c.{column} IN (SELECT value FROM json_each(:values)) AND {_HOLDS_COPY}
        """
        found = defaultdict(list)
        for value, *row in self.database.execute(
            query, {"parts": _as_json(parts), "values": _as_json(values)}
        ):
            found[value].append(Holding(*row))
        return found

    def select(self, parts: Collection[int], columns: str, condition: str = "TRUE") -> sqlite3.Cursor:
        """Query the copies `c` that these parts hold, each beside the row `h` of `holds` that holds it."""
        return self.database.execute(held_copies(parts, columns, condition))

    def count_copies(self) -> int:
        """Return how many copies are in use. An order counts once for each part that holds it."""
        query = "SELECT total(last - first + 1) FROM holds WHERE part IN (SELECT value FROM json_each(?))"
        return int(self.database.execute(query, [_as_json(self.parts_of())]).fetchone()[0])

    def count_lacking(self, imports: Iterable[int]) -> int:
        """Return how many orders these imports have that those in use lack.

        Another outlet's order with the same ID is the same order only if it has the same time.
        """
        theirs, own = (
            {
                number: each.outlet
                for number, (each, part) in self.parts_of(of).items()
                if not part.is_addendum
            }
            for of in (imports, None)
        )
        outlets = list({*theirs.values(), *own.values()})
        if len(outlets) < 2:
            lacking = f"{held_copies(theirs, 'key')} EXCEPT {held_copies(own, 'key')}"
        else:
            cases = " ".join(
                f"WHEN {part} THEN {outlets.index(name)}" for part, name in (theirs | own).items()
            )
            columns = f"CASE h.part {cases} END AS outlet, key, time, day"
            lacking = f"""
                WITH theirs AS MATERIALIZED ({held_copies(theirs, columns)}),
                    own AS MATERIALIZED ({held_copies(own, columns)})
                SELECT outlet, key FROM theirs EXCEPT
                SELECT t.outlet, key FROM theirs t JOIN own o USING (key)
                WHERE t.outlet = o.outlet OR (t.time IS o.time AND t.day IS o.day)
            """
        return int(self.database.execute(f"SELECT count(*) FROM ({lacking})").fetchone()[0])

    def store(self, orders: Sequence[StoredOrder]) -> list[int]:
        """Return the ID of each order's copy. A copy that is stored already is not stored again."""
        query = "SELECT record, id FROM copies WHERE key IN (SELECT value FROM json_each(?))"
        known = dict(self.database.execute(query, [_as_json(each.key for each in orders)]))
        (last,) = self.database.execute("SELECT coalesce(max(id), 0) FROM copies").fetchone()
        ids, rows = [], []
        for each in orders:
            if not (known and (copy := known.get(each.record))):
                rows.append((copy := (last := last + 1), *each))
            ids.append(copy)
        insert_rows(self.database, "copies", rows)
        return ids

    def hold(self, part: int, copies: Iterable[int], step: int) -> None:
        for first, last in _runs(copies):
            query = "UPDATE holds SET last = ?1 WHERE first <= ?2 AND last = ?2 AND part = ?3 AND step = ?4"
            if not self.database.execute(query, [last, first - 1, part, step]).rowcount:
                self._add_hold(first, last, part, step)

    def release(self, part: int, copies: Collection[int]) -> None:
        """Take these copies from the part, and delete those that no other part holds."""
        for first, last in _runs(copies):
            query = "SELECT id, first, last, step FROM holds WHERE first <= ? AND last >= ? AND part = ?"
            for row, start, end, step in self.database.execute(query, [last, first, part]).fetchall():
                self.database.execute("DELETE FROM holds WHERE id = ?", [row])
                self._add_hold(start, first - 1, part, step)
                self._add_hold(last + 1, end, part, step)
            self._delete_unheld_copies(f"id BETWEEN {first} AND {last}")

    def _add_hold(self, first: int, last: int, part: int, step: int) -> None:
        if first <= last:
            self.database.execute("INSERT INTO holds VALUES (NULL, ?, ?, ?, ?)", [first, last, part, step])

    def _delete_unheld_copies(self, condition: str) -> None:
        self.database.execute(f"""
            DELETE FROM copies WHERE {condition}
            AND NOT EXISTS (SELECT 1 FROM holds WHERE first <= copies.id AND last >= copies.id)
        """)

    def store_list(self, record: bytes) -> int:
        row = self.database.execute("SELECT number FROM lists WHERE record = ?", [record]).fetchone()
        return (
            row[0]
            if row
            else self.database.execute("INSERT INTO lists VALUES (NULL, ?)", [record]).lastrowid or 0
        )

    def read_list(self, number: int) -> bytes:
        return bytes(
            self.database.execute("SELECT record FROM lists WHERE number = ?", [number]).fetchone()[0]
        )

    def shop_events(self, part: Part) -> list[Event]:
        """Return the part's events that belong to no order, such as a payment provider's outage."""
        return decode(self.read_list(part.events_list), type=list[Event]) if part.events_list else []

    def store_shop_events(self, part: Part, events: Sequence[Event]) -> None:
        part.events_list = self.store_list(encode(events)) if events else None

    def finish(self) -> None:
        """Delete what no list of imports needs any longer, and write `contents`. Call it before saving."""
        contents, database = self.contents, self.database
        wanted = {*contents.in_use, *(contents.before or ()), *(contents.fullest or ())}
        contents.imports = {number: each for number, each in contents.imports.items() if number in wanted}
        parts = self.parts_of(wanted)
        query = "DELETE FROM holds WHERE part NOT IN (SELECT value FROM json_each(?))"
        if database.execute(query, [_as_json(parts)]).rowcount:
            self._delete_unheld_copies("TRUE")
        owners = (contents.catalog, *contents.imports.values())
        lists = [each.products.number for each in owners if each and each.products]
        lists += [part.events_list for _, part in parts.values() if part.events_list]
        database.execute(
            "DELETE FROM lists WHERE number NOT IN (SELECT value FROM json_each(?))", [_as_json(lists)]
        )
        database.execute("DELETE FROM contents")
        database.execute("INSERT INTO contents VALUES (?)", [encode(contents)])
        database.commit()
        free, pages = database.execute("SELECT * FROM pragma_freelist_count, pragma_page_count").fetchone()
        if self.has_erased or 4 * free > pages:
            database.execute("VACUUM")


@contextmanager
def read_history(path: Path) -> Iterator[History]:
    """Raises `DamagedHistoryError` unless the file is intact."""
    with closing(open_checked(path)) as database:
        yield History(database)


def held_copies(parts: Collection[int], columns: str, condition: str = "TRUE") -> str:
    return f"""
        SELECT {columns} FROM holds h CROSS JOIN copies c ON c.id BETWEEN h.first AND h.last
        WHERE h.part IN ({", ".join(map(str, parts))}) AND ({condition})
    """


def _runs(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Yield the first and last of each run of consecutive numbers: 1, 2, 3, 7 gives (1, 3) and (7, 7)."""
    for _, run in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        pairs = list(run)
        yield pairs[0][1], pairs[-1][1]


def _as_json(values: Iterable[object]) -> str:
    return json.dumps(list(values))
