"""Building a snapshot from the history: whole, or only the orders that an earlier snapshot has otherwise."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import get_args

from counterhand.core.notices import Notice
from counterhand.core.parallel import Workers, batched
from counterhand.core.periods import utc_now
from counterhand.core.progress import Progress
from counterhand.ingest.code_version import code_version
from counterhand.ingest.history.batches import FLAGS, NO_ORDER, UNCOVERED, RowMaker, Task
from counterhand.ingest.history.merging import Sources, all_shop_events, coverage_of
from counterhand.ingest.history.outdated import SOLD, listed_state, outdated_keys
from counterhand.ingest.history.store import Held, History
from counterhand.ingest.orders.data_gaps import Covered, combined_gaps
from counterhand.ingest.orders.ledger import Doubt
from counterhand.ingest.orders.variants import NOT_ITEMISED
from counterhand.ingest.orders.writer import Counts, OrdersWriter, SoldGoods, built_from
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.model import Cause, OrderStatus
from counterhand.snapshots.orders.storage import OrdersMetadata, OutletCoverage

# The ISO 4217 code for no currency.
_NO_CURRENCY = "XXX"


@dataclass(frozen=True)
class Built:
    metadata: OrdersMetadata
    # The most common comes first.
    currencies: list[str]
    statuses: Counter[OrderStatus]
    signals: Counter[Cause]
    # The paid orders that their files of payments do not cover.
    uncovered: int
    # How many orders have a total that their parts do not explain, and the IDs of the latest few.
    adjusted: tuple[int, list[str]]
    # The names of the goods that were sold and that no list of products has.
    unlisted: list[str]
    # How many orders' rows were made. The others' were kept.
    redone: int


def build_snapshot(
    history: History,
    folder: Path,
    earlier: Path | None,
    settings: Settings,
    workers: Workers,
    progress: Progress,
    snapshot_at: datetime | None = None,
) -> Built:
    """Fill `folder`. `earlier` is an intact snapshot's folder, whose rows are kept where they still hold."""
    zone, stuck_after_days = settings.shop.zone, settings.orders.stuck_after_days
    maker = RowMaker(history, zone, settings.orders)
    naming = settings.orders.channel_names, settings.orders.same_products
    rules = f"{code_version()} {zone} {stuck_after_days} {naming}"
    parts = maker.resolver.parts
    if history.changes.is_everything or not earlier or built_from(earlier) != (history.opened_version, rules):
        earlier = None
    with closing(OrdersWriter(folder, earlier)) as writer:
        if earlier:
            keys = history.changes.keys | outdated_keys(
                writer.database, history, maker.products, stuck_after_days
            )
            writer.remove(keys)
            count = len(keys)
            groups: Iterable[tuple[str, list[Held]]] = (
                (key, [each[2:] for each in held])
                for some in batched(sorted(keys))
                for key, held in history.holdings_of(parts, some).items()
            )
        else:
            count, groups = history.count_copies(), history.holdings(parts)
        for batch in workers.map(maker.make_batch, _tasks(groups, writer.next_number()), count):
            writer.add(batch)
            progress("Writing", writer.added, count)
        counts = writer.link_orders(zone, FLAGS[NO_ORDER])
        writer.add_shop_events(all_shop_events(map(history.shop_events, parts.values())))
        built = _describe(writer, maker, counts, settings, snapshot_at or utc_now().replace(microsecond=0))
        writer.finish(built.metadata, history.contents.version, rules)
    return built


def _tasks(groups: Iterable[tuple[str, list[Held]]], number: int) -> Iterator[Task]:
    """No key gives more orders than it has holdings, so each batch is left that many numbers."""
    for batch in batched(groups):
        yield number, batch
        number += sum(len(held) for _, held in batch)


def _describe(
    writer: OrdersWriter, maker: RowMaker, counts: Counts, settings: Settings, snapshot_at: datetime
) -> Built:
    """Write the products, and return what the snapshot says of itself."""
    products, parts = maker.products, maker.resolver.parts
    currencies = [code for code, _ in counts.currencies.most_common()]
    preferred = (products.currency, settings.shop.currency, *currencies)
    currency = next(
        (code for code in preferred if code and (code in currencies or not currencies)), _NO_CURRENCY
    )
    goods = [
        SoldGoods(
            number,
            sold.product,
            sold.outlet,
            sold.is_goods,
            products.find(sold),
            products.same_as(sold),
            *listed_state(products, sold),
            *sold_at,
        )
        for number, record, *sold_at in writer.goods_in_use()
        for sold in [SOLD.decode(record)]
    ]
    writer.add_products(
        products.listed, goods, currency, currencies or [currency], settings.orders.same_products
    )

    orders: Counter[Sources] = Counter()
    uncovered: Counter[Sources] = Counter()
    flagged: Counter[str] = Counter()
    for text, flags, count in writer.count_by_sources():
        orders[sources := Sources(*json.loads(text))] += count
        uncovered[sources] += count if flags & FLAGS[UNCOVERED] else 0
        flagged.update({name: count for name, bit in FLAGS.items() if flags & bit})
    gaps = combined_gaps([_covered(maker, each, orders[each], uncovered[each]) for each in sorted(orders)])
    own_parts = [parts[sources.own] for sources in orders]
    is_demo = bool(orders) and all(parts[number].label == "demo" for sources in orders for number in sources)
    writer.digest.update(ascii((is_demo, currency, gaps.data_gaps)).encode())
    metadata = OrdersMetadata(
        revision=writer.digest.hexdigest()[:16],
        snapshot_at=snapshot_at,
        data_as_of=max((part.coverage.as_of for part in own_parts), default=snapshot_at),
        label="demo" if is_demo else "private",
        currency=currency,
        event_log_days=gaps.event_log_days,
        data_gaps=gaps.data_gaps,
        unseen_causes=gaps.unseen_causes,
        sales_gaps=[
            *(Notice(each, count=flagged[each]) for each in get_args(Doubt) if flagged[each]),
            *gaps.sales_gaps,
        ],
        zone=str(settings.shop.zone),
        has_days=counts.has_days,
        outlets=_outlets(writer, maker.live_outlets),
        channel_names=settings.orders.channel_names,
        same_products=settings.orders.same_products,
    )
    adjusted = flagged["adjusted"], writer.latest_keys_with(FLAGS["adjusted"]) if flagged["adjusted"] else []
    unlisted = sorted(
        {each.product.name for each in goods if each.is_goods and each.last_sold_at and not each.listed}
        - {NOT_ITEMISED.name}
    )
    return Built(
        metadata,
        currencies,
        counts.statuses,
        counts.signals,
        flagged[UNCOVERED],
        adjusted,
        unlisted,
        writer.added,
    )


def _outlets(writer: OrdersWriter, live: Collection[str]) -> list[OutletCoverage]:
    return [
        OutletCoverage(name=name, orders=orders, days=days, first=first, last=last, is_live=name in live)
        for name, orders, days, first, last in writer.outlets()
    ]


def _covered(maker: RowMaker, sources: Sources, orders: int, uncovered: int) -> Covered:
    """Return what is recorded of these orders, with the stock and costs from the lists of products."""
    products, parts = maker.products, maker.resolver.parts
    coverage, items = coverage_of(sources, parts), parts[sources.items]
    columns = {**coverage.columns, "products": products.columns}
    if "order_items" in columns and products.gives_costs(
        uses_listed_costs=items.uses_listed_costs or bool(items.shop)
    ):
        columns["order_items"] |= {"unit_cost"}
    coverage = replace(coverage, columns=columns, uncovered_orders=uncovered)
    return Covered(coverage, orders, [*parts[sources.own].gaps, *items.item_gaps])
