"""Building a snapshot from the history: each order's money, signals and gaps, by what its part records."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from counterhand.core.periods import utc_now
from counterhand.core.progress import Progress
from counterhand.ingest.orders.data_gaps import Covered, combined_gaps, is_uncovered, order_gaps
from counterhand.ingest.orders.history.listed_products import ListedProducts
from counterhand.ingest.orders.history.records import ProductList
from counterhand.ingest.orders.history.store import OrderHistory
from counterhand.ingest.orders.model import Coverage
from counterhand.ingest.orders.signals import signals_of
from counterhand.ingest.orders.totals import totals_of
from counterhand.ingest.orders.writer import OrdersWriter
from counterhand.snapshots.orders.model import Cause, OrderStatus
from counterhand.snapshots.orders.storage import OrdersMetadata


@dataclass
class OrderCounts:
    statuses: Counter[OrderStatus] = field(default_factory=Counter)
    signals: Counter[Cause] = field(default_factory=Counter)
    currencies: Counter[str] = field(default_factory=Counter)
    # For each part, the paid orders that its file of payments does not cover.
    uncovered: Counter[int] = field(default_factory=Counter)


def build_snapshot(
    history: OrderHistory, path: Path, currency: str, stuck_after_days: int, progress: Progress
) -> tuple[OrdersMetadata, OrderCounts]:
    """`currency` is the shop's own, if it is known."""
    sizes, counts = history.drop_empty_parts(), OrderCounts()
    listing_part, listed = history.product_list()
    products = ListedProducts(listed or ProductList([], currency, utc_now(), frozenset()))
    # A live shop's lines were read before its products last changed.
    unlinked = {n for n, part in history.parts.items() if part.shop or (listed and n != listing_part)}
    coverages = {
        number: products.coverage_of(part) if listed and number in unlinked else part.coverage
        for number, part in history.parts.items()
    }
    customers: set[int] = set()
    count = sum(sizes.values())
    with closing(OrdersWriter(path, listed.products if listed else ())) as writer:
        for done, (order, number) in enumerate(history.orders(), 1):
            progress("Writing", done, count)
            if number in unlinked:
                products.link(order, history.parts[number])
            if order.customer is not None:
                order.is_repeat = order.customer in customers
                customers.add(order.customer)
            coverage = coverages[number]
            totals = totals_of(order, coverage)
            signals = signals_of(order, totals, coverage, stuck_after_days)
            writer.add_order(order, totals, signals, order_gaps(order, totals, signals, coverage))
            counts.statuses[order.status] += 1
            counts.currencies[order.currency] += 1
            counts.uncovered[number] += is_uncovered(order, coverage)
            for signal in signals:
                counts.signals[signal.cause] += 1
        for event in history.shop_events():
            writer.add_event(event)
        preferred = (listed.currency if listed else "", currency, counts.currencies.most_common(1)[0][0])
        metadata = writer.finish(
            next(code for code in preferred if code in counts.currencies),
            combined_gaps(_covered(history, coverages, sizes, counts)),
            "demo" if all(part.label == "demo" for part in history.parts.values()) else "private",
            utc_now().replace(microsecond=0),
        )
    return metadata, counts


def _covered(
    history: OrderHistory, coverages: Mapping[int, Coverage], sizes: Mapping[int, int], counts: OrderCounts
) -> list[Covered]:
    return [
        Covered(
            replace(coverages[number], uncovered_orders=counts.uncovered[number]), sizes[number], part.gaps
        )
        for number, part in history.parts.items()
    ]
