"""Turning orders into the rows of the ledger's tables, and counting what the ledger had to assume."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from counterhand.core.money import currency_digits
from counterhand.core.text import counted, lookup_key
from counterhand.ingest.orders.ledger import Doubt, ledger_of
from counterhand.ingest.orders.model import Order, OrderedProduct
from counterhand.ingest.orders.totals import Totals
from counterhand.ingest.orders.variants import NOT_ITEMISED, Variants
from counterhand.snapshots.orders.storage import NO_TIME

Rows = list[tuple[object, ...]]

_DOUBTS: dict[Doubt, str] = {
    "unknown_amount": "An amount that is not known counts as 0, in {} of the data.",
    "no_items": "With no items listed, gross sales are taken from the total, in {} of the data.",
    "undated_return": "A refund with no date counts on its order's day, in {} of the data.",
    "not_a_sale": "Tests, and orders never paid or shipped, are left out: {} of the data.",
}


class LedgerRows:
    def __init__(self, listed: Iterable[OrderedProduct]) -> None:
        self._variants = Variants(listed)
        self._doubts: Counter[Doubt] = Counter()
        self._spellings: dict[str, str] = {}

    def add(self, number: int, order: Order, totals: Totals, tables: Mapping[str, Rows]) -> None:
        entries, doubts = ledger_of(order, totals)
        for doubt in doubts:
            self._doubts[doubt] += 1
        labels = (
            order.currency,
            order.country,
            self._spelled(order.channel),
            self._spelled(order.promo_code),
        )
        line_rows = tables["ledger_lines"]
        for part, entry in enumerate(entries):
            key = (int(entry.time.timestamp()) if entry.time else NO_TIME, number, part)
            units, gross, discounts, returns = 0.0, 0, 0, 0
            profit = costed = None
            # A credit note, whose lines are all returns, is no order.
            is_order = not part and (not entry.lines or any(line.is_sold for line in entry.lines))
            for at, line in enumerate(entry.lines):
                line_profit = None
                if line.cost is not None:
                    line_profit = (net := line.net) - line.cost
                    profit, costed = (profit or 0) + line_profit, (costed or 0) + net
                variant = self._variants.number_of(line.item.product if line.item else NOT_ITEMISED)
                amounts = (line.units, line.gross, line.discount, line.returned, line_profit)
                line_rows.append((variant, *key, at, order.currency, int(line.is_sold), *amounts))
                units += line.units
                gross += line.gross
                discounts += line.discount
                returns += line.returned
            tables["ledger_orders"].append(
                (
                    *(*key, *labels, order.is_repeat, is_order, is_order and _has_refund(order, totals)),
                    *(
                        units,
                        gross,
                        discounts,
                        returns,
                        profit,
                        costed,
                        entry.shipping,
                        entry.tax,
                        entry.tips,
                    ),
                )
            )

    def variant_rows(self, currency: str) -> Iterator[tuple[object, ...]]:
        scale = 10 ** currency_digits(currency)
        for number, (key, product_key, product_name, each) in enumerate(self._variants.described()):
            names = (key, each.sku, each.name or key, product_key, product_name, each.category)
            stock = None if each.stock is None or not each.listed_id else float(each.stock)
            cost = None if each.cost is None else float(each.cost * scale)
            yield (number, *names, each.unit, stock, cost, each.is_active is not False)

    def gaps(self) -> list[str]:
        return [
            text.format(counted(n, "order")) for doubt, text in _DOUBTS.items() if (n := self._doubts[doubt])
        ]

    def _spelled(self, label: str) -> str:
        """Shoppers type one code in any letter case."""
        return label and self._spellings.setdefault(lookup_key(label), label)


def _has_refund(order: Order, totals: Totals) -> bool:
    return order.status == "refunded" or bool(totals.refunded)
