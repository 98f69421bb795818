"""An order's entries as rows of the ledger's tables, and what the ledger says of its assumptions."""

from collections.abc import Mapping, Sequence

from counterhand.core.text import counted
from counterhand.ingest.orders.ledger import Doubt, Entry
from counterhand.ingest.orders.model import Order, OrderedProduct
from counterhand.ingest.orders.order_rows import Row, Tables
from counterhand.ingest.orders.totals import Totals
from counterhand.ingest.orders.variants import NOT_ITEMISED
from counterhand.snapshots.orders.storage import NO_TIME

# Without `variant` and `is_repeat`, which depend on other orders.
LEDGER_COLUMNS = {
    "ledger_lines": "time, part, line, currency, is_order, units, gross, discounts, returns, profit",
    "ledger_orders": """channel, promo_code, time, part, currency, country, is_order, has_refund, units,
        gross, discounts, returns, profit, costed, shipping, tax, tips""",
}

_DOUBTS: dict[Doubt, str] = {
    "unknown_amount": "An amount that is not known counts as 0, in {} of the data.",
    "no_items": "With no items listed, gross sales are taken from the total, in {} of the data.",
    "undated_return": "A refund with no date counts on its order's day, in {} of the data.",
    "not_a_sale": "Tests, and orders never paid or shipped, are left out: {} of the data.",
}


def ledger_rows(
    order: Order, totals: Totals, entries: Sequence[Entry]
) -> tuple[Tables, list[OrderedProduct]]:
    """Also returns the product of each row of `ledger_lines`."""
    line_rows: list[Row] = []
    entry_rows: list[Row] = []
    products, currency = [], order.currency
    has_refund = order.status == "refunded" or bool(totals.refunded)
    for part, entry in enumerate(entries):
        time = int(entry.time.timestamp()) if entry.time else NO_TIME
        units, gross, discounts, returns = 0.0, 0, 0, 0
        profit = costed = None
        # A credit note, whose lines are all returns, is no order.
        is_order = not part and (not entry.lines or any(line.is_sold for line in entry.lines))
        for at, line in enumerate(entry.lines):
            line_profit = None
            if line.cost is not None:
                line_profit = (net := line.net) - line.cost
                profit, costed = (profit or 0) + line_profit, (costed or 0) + net
            products.append(line.item.product if line.item else NOT_ITEMISED)
            amounts = (line.units, line.gross, line.discount, line.returned, line_profit)
            line_rows.append((time, part, at, currency, int(line.is_sold), *amounts))
            units += line.units
            gross += line.gross
            discounts += line.discount
            returns += line.returned
        entry_rows.append(
            (
                *(order.channel, order.promo_code, time, part, currency, order.country),
                *(int(is_order), int(is_order and has_refund), units, gross, discounts, returns),
                *(profit, costed, entry.shipping, entry.tax, entry.tips),
            )
        )
    return {"ledger_lines": line_rows, "ledger_orders": entry_rows}, products


def ledger_gaps(orders: Mapping[str, int]) -> list[str]:
    """`orders` counts those that have each doubt."""
    return [text.format(counted(n, "order")) for doubt, text in _DOUBTS.items() if (n := orders[doubt])]
