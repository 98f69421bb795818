"""An order's entries as rows of the ledger's tables, and what the ledger says of its assumptions."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cache, lru_cache
from typing import get_args

from counterhand.core.money import currency_scale
from counterhand.core.text import lookup_key
from counterhand.ingest.orders.ledger import Entry
from counterhand.ingest.orders.model import Coverage, Order, Unrecorded
from counterhand.ingest.orders.order_rows import Row
from counterhand.ingest.orders.totals import Totals
from counterhand.snapshots.orders.storage import NO_TIME

# The columns of each table, in the order of its rows here.
LEDGER_COLUMNS = {
    "ledger_lines": """goods, time, part, line, currency, is_order, units, gross, discounts, returns, profit,
        is_cancelled""",
    "ledger_orders": """is_repeat, channel, promo_code, time, part, currency, country, is_order, has_refund,
        units, gross, discounts, returns, profit, costed, shipping, tax, tips, gift_cards, adjustments,
        outlet, region, payment_method, fees, minutes_to_ship""",
}

_MINUTE = timedelta(minutes=1)
_label_key = lru_cache(maxsize=4096)(lookup_key)


@cache
def _blanks(unrecorded: frozenset[Unrecorded]) -> list[int | None]:
    return [None if name in unrecorded else 0 for name in get_args(Unrecorded)]


def ledger_rows(
    order: Order,
    outlet: str,
    totals: Totals,
    entries: Sequence[Entry],
    goods: Mapping[int, int],
    coverage: Coverage,
) -> list[list[Row]]:
    """Return the rows of each table in `LEDGER_COLUMNS`. `goods` is as for `order_rows`."""
    line_rows: list[Row] = []
    entry_rows: list[Row] = []
    currency = order.currency
    # The writer corrects `is_repeat` for each buyer's first order.
    is_repeat = None if order.customer is None else 1
    channel, promo_code = _label_key(order.channel), _label_key(order.promo_code)
    payment_method = _label_key(order.payment_method)
    fees = None if totals.fees is None else int(totals.fees * currency_scale(currency))
    minutes_to_ship = None
    if order.created_at and order.shipped_at and order.shipped_at >= order.created_at:
        minutes_to_ship = (order.shipped_at - order.created_at) // _MINUTE
    has_refund = order.status == "refunded" or bool(totals.refunded)
    is_cancelled = int(order.status == "cancelled")
    # What the source does not record is null, not 0.
    no_discount, no_shipping, no_tax, no_tips = _blanks(coverage.unrecorded)
    for part, entry in enumerate(entries):
        time = int(entry.time.timestamp()) if entry.time else NO_TIME
        units, gross, discounts, returns = 0.0, 0, 0, 0
        profit = costed = None
        is_order = not part and entry.is_order
        for at, line in enumerate(entry.lines):
            line_profit = None
            if line.cost is not None:
                line_profit = (net := line.net) - line.cost
                profit, costed = (profit or 0) + line_profit, (costed or 0) + net
            line_rows.append(
                (
                    goods[id(line.item)], time, part, at, currency, int(line.is_sold),
                    line.units, line.gross, line.discount or no_discount, line.returned, line_profit,
                    is_cancelled,
                )
            )  # fmt: skip
            units += line.units
            gross += line.gross
            discounts += line.discount
            returns += line.returned
        entry_rows.append(
            (
                is_repeat, channel, promo_code, time, part, currency, order.country,
                int(is_order), int(is_order and has_refund), units, gross, discounts or no_discount, returns,
                profit, costed, entry.shipping or no_shipping, entry.tax or no_tax, entry.tips or no_tips,
                entry.gift_cards, entry.adjustments,
                outlet, order.region, payment_method,
                None if part else fees, None if part else minutes_to_ship,
            )
        )  # fmt: skip
    return [line_rows, entry_rows]
