"""What a history keeps of the snapshot built from it, so that the next build can redo only what changed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct, msgpack

from counterhand.core.sqlite_rows import insert_rows
from counterhand.ingest.code_version import code_version
from counterhand.ingest.orders.history.batches import FLAGS, Batch, SoldItem
from counterhand.ingest.orders.shared_values import FirstUses, Ids

# An order's number, customer, `is_repeat`, part, flags and digest.
_Built = tuple[int, int | None, int | None, int, int, int]


class BuildState(Struct):
    """Only the code that wrote it reads it, so its form may change freely."""

    first_uses: FirstUses
    ids: Ids
    # It may also hold lines that no order has any longer.
    sold: set[SoldItem] = set()
    # How many orders have each part and flags.
    counts: dict[tuple[int, int], int] = {}
    # The sums of the orders' digests, by `is_repeat`. A sum does not depend on the order of its terms.
    digests: dict[int | None, int] = {}
    # The JSON of a `FileChecksum` of the history's file of records, which a partial build does not read.
    records_checksum: str = ""

    def sizes(self) -> Counter[int]:
        """How many orders each part has."""
        return self._by_part(0)

    def flagged(self, flag: str) -> Counter[int]:
        """How many orders of each part have this flag."""
        return self._by_part(FLAGS[flag])

    def _by_part(self, bits: int) -> Counter[int]:
        orders: Counter[int] = Counter()
        for (part, flags), count in self.counts.items():
            if flags & bits == bits:
                orders[part] += count
        return +orders


def saved_state(history: sqlite3.Connection, revision: str, stuck_after_days: int) -> BuildState | None:
    """None unless this code and this setting built the snapshot with this revision."""
    row = history.execute(
        "SELECT record FROM build WHERE made = ?", [_made(revision, stuck_after_days)]
    ).fetchone()
    return msgpack.decode(row[0], type=BuildState) if row else None


def _made(revision: str, stuck_after_days: int) -> str:
    return f"{revision} {stuck_after_days} {code_version()}"


class BuiltOrders:
    """Keeps a row for each order in the snapshot, the state's sums of them, and who is a repeat buyer."""

    def __init__(self, history: sqlite3.Connection, state: BuildState) -> None:
        self._history, self.state = history, state
        # Each customer's first number, where it is known.
        self._firsts: dict[int, int] = {}
        self._first_kept: list[_Built] = []

    def clear(self) -> None:
        self._history.execute("DELETE FROM built_orders")

    def remove(self, spans: Iterable[range], added: Iterable[Batch]) -> list[int]:
        """Remove the orders in these spans, to make way for `added`, and return their numbers."""
        query = "DELETE FROM built_orders WHERE number >= ? AND number < ? RETURNING *"
        removed = [row for span in spans for row in self._history.execute(query, [span.start, span.stop])]
        self._count(removed, -1)
        customers = {row[1] for rows in (removed, *(batch.orders for batch in added)) for row in rows}
        # With min(), SQLite takes the other columns from the row that has the minimum.
        self._first_kept = (
            self._history.execute(
                """
            SELECT min(number), customer, is_repeat, part, flags, digest FROM built_orders
            WHERE customer IN (SELECT value FROM json_each(?)) GROUP BY customer
            """,
                [json.dumps(list(customers))],
            ).fetchall()
            if customers
            else []
        )
        self._firsts = {customer or 0: number for number, customer, *_ in self._first_kept}
        return [row[0] for row in removed]

    def add(self, batch: Batch) -> dict[int, int | None]:
        """Batches must come in order. Returns each order's `is_repeat`."""
        rows = [
            (
                number,
                customer,
                None if customer is None else self._is_repeat(customer, number),
                part,
                flags,
                digest,
            )
            for number, customer, part, flags, digest in batch.orders
        ]
        self._write(rows)
        self.state.sold |= batch.sold
        return {row[0]: row[2] for row in rows}

    def correct_repeats(self) -> dict[int, int]:
        """A kept order may have become, or ceased to be, its buyer's first. Returns those that have."""
        corrected = {}
        for row in self._first_kept:
            number, customer, was_repeat, part, flags, digest = row
            if (is_repeat := self._is_repeat(customer or 0, number)) != was_repeat:
                self._history.execute("DELETE FROM built_orders WHERE number = ?", [number])
                self._count([row], -1)
                self._write([(number, customer, is_repeat, part, flags, digest)])
                corrected[number] = is_repeat
        return corrected

    def save(self, revision: str, stuck_after_days: int) -> None:
        self._history.execute("DELETE FROM build")
        row = [_made(revision, stuck_after_days), msgpack.encode(self.state)]
        self._history.execute("INSERT INTO build VALUES (?, ?)", row)

    def _is_repeat(self, customer: int, number: int) -> int:
        if self._firsts.get(customer, number) < number:
            return 1
        self._firsts[customer] = number
        return 0

    def _write(self, rows: Sequence[_Built]) -> None:
        insert_rows(self._history, "built_orders", rows)
        self._count(rows, 1)

    def _count(self, rows: Iterable[_Built], sign: int) -> None:
        counts, digests = self.state.counts, self.state.digests
        for _, _, is_repeat, part, flags, digest in rows:
            counts[part, flags] = counts.get((part, flags), 0) + sign
            digests[is_repeat] = (digests.get(is_repeat, 0) + sign * digest) % 2**64
