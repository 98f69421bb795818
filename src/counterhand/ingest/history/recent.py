"""The latest orders of the history, which their buyers may look up."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from counterhand.core.parallel import batched
from counterhand.core.periods import utc_now
from counterhand.ingest.history.resolving import Resolver
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.model import Order
from counterhand.ingest.orders.records import Part
from counterhand.settings.loading import Settings

# A day with no time counts from its start in UTC here, which is less than a day from its start in any zone.
_TIME = "coalesce(time, CAST(strftime('%s', day) AS INTEGER))"
_DAY_SECONDS = 86_400


class RecentOrders:
    def __init__(self, history: History, settings: Settings) -> None:
        """The days are counted back from the newest order, of those that are not dated in the future."""
        self._history, self._resolver = history, Resolver(history, settings.shop.zone)
        parts, now = self._resolver.parts, utc_now()
        (newest,) = history.select(parts, f"max({_TIME})", f"{_TIME} <= {now.timestamp()}").fetchone()
        until = now.replace(microsecond=0) if newest is None else datetime.fromtimestamp(newest, UTC)
        self.since = until - timedelta(days=settings.shoppers.order_days)
        self.as_of = max(
            (part.coverage.as_of for part in parts.values() if not part.is_addendum), default=now
        )
        self.key_fingerprints = {part.key_fingerprint for part in parts.values()}

    def __iter__(self) -> Iterator[tuple[Order, Part]]:
        """Oldest first."""
        history, parts = self._history, self._resolver.parts
        rows = history.select(
            parts, f"{_TIME}, length(key), key", f"{_TIME} >= {self.since.timestamp() - _DAY_SECONDS}"
        )
        for keys in batched(dict.fromkeys(key for _, _, key in sorted(rows))):
            held = history.holdings_of(parts, keys)
            for key in keys:
                for order, sources, _, _ in self._resolver.orders([each[2:] for each in held[key]]):
                    if order.created_at and order.created_at >= self.since:
                        yield order, parts[sources.own]
