"""Reading the latest orders of a published history, which is never changed."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from counterhand.ingest.orders.history.files import open_published
from counterhand.ingest.orders.history.records import ORDER, Part, read_parts
from counterhand.ingest.orders.model import Order


class RecentOrders:
    def __init__(self, path: Path, span: timedelta) -> None:
        """`span` is counted back from the newest order, of those that are not dated in the future."""
        self._database = open_published(path)
        now = datetime.now(UTC).timestamp()
        query = "SELECT coalesce(max(created_at), ?1) FROM orders WHERE created_at <= ?1"
        self.since = (
            datetime.fromtimestamp(int(self._database.execute(query, [now]).fetchone()[0]), UTC) - span
        )
        self._parts = read_parts(self._database)
        self.as_of = max(part.coverage.as_of for part in self._parts.values())
        self.key_fingerprint: str = self._database.execute("SELECT customer_key FROM about").fetchone()[0]

    def close(self) -> None:
        self._database.close()

    def __iter__(self) -> Iterator[tuple[Order, Part]]:
        """Oldest first."""
        query = """
            SELECT record, part FROM whole_orders WHERE created_at >= ? ORDER BY created_at, length(key), key
        """
        for record, part in self._database.execute(query, [self.since.timestamp()]):
            yield ORDER.decode(record), self._parts[part]
