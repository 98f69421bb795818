"""The calls and the answers that are right for each kind of question, under each defensible reading."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from counterhand.owner.evals import checks
from counterhand.owner.evals.cases import Case, Wanted
from counterhand.owner.evals.checks import Check
from counterhand.owner.evals.days import APRIL, JUNE, LAST_30_DAYS, MAY, Days
from counterhand.owner.evals.labels import labels
from counterhand.owner.evals.languages import Language
from counterhand.owner.evals.true_sales import Sales, ratio
from counterhand.owner.evals.truth import StockView, TrueOrder, Truth, money

# The figures that an ambiguous word can mean, by their names in the tools' results.
SALES = ("net_sales", "total_sales", "revenue")
PROFIT = ("profit", "gross_profit")
ORDERS = ("orders", "orders_count")
UNITS = ("units", "quantity")

_OF_A_SUMMARY = ("revenue", "profit", "refunded", "orders_count", "quantity")
_OF_A_GROUP = ("orders", "units", "net_sales")


class Expected(NamedTuple):
    needs: Sequence[Sequence[Wanted]]
    checks: Sequence[Check]
    is_guessable: bool = False


def asked(
    number: int, language: Language, question: str, *parts: Expected, earlier: Sequence[str] = ()
) -> Case:
    return Case(
        f"plain-{number:02}",
        question,
        [need for part in parts for need in part.needs],
        [check for part in parts for check in part.checks],
        language=language,
        earlier=earlier,
        is_guessable=any(part.is_guessable for part in parts),
    )


def about(order: TrueOrder, *wanted: Check) -> Expected:
    return Expected([[Wanted("get_order", {"order_id": order.id})]], wanted)


def contents(order: TrueOrder) -> Expected:
    return about(order, *(checks.names_goods(line.goods) for line in order.lines))


class Readings:
    def __init__(self, truth: Truth) -> None:
        self._truth, self._sales = truth, Sales.of(truth.orders)

    def figure(self, names: Sequence[str], days: Days, **filters: str) -> Expected:
        values = self._values(names, days, filters)
        ways = [way for name in values for way in self._ways(name, days, filters)]
        is_count = any(isinstance(value, int) for value in values.values())
        return Expected([ways], [checks.number(*values.values())], is_count)

    def comparison(self, names: Sequence[str], days: Days, before: Days) -> Expected:
        now, then = self._values(names, days, {}), self._values(names, before, {})
        together = Wanted("sales_report", {"compare": "previous_period"}, days)
        needs = [
            [together, *(way for name in names for way in self._ways(name, each, {}))]
            for each in (days, before)
        ]
        changes = [
            checks.Change(now[name], then[name], ratio(100 * (now[name] - then[name]), then[name], "0.1"))
            for name in names
        ]
        return Expected(needs, [checks.compares(changes)])

    def ranking(
        self,
        groupings: Sequence[str],
        names: Sequence[str],
        days: Days,
        places: int = 1,
        ascending: bool = False,
    ) -> Expected:
        ways, leaders = [], []
        for by in groupings:
            ways.append(Wanted("sales_report", {"group_by": by}, days))
            for name in names:
                values = self._by_label(name, by, days)
                ranked = sorted(values, key=values.__getitem__, reverse=not ascending)
                tied = [[label] for label in ranked if values[label] == values[ranked[0]]]
                leaders += tied if places == 1 else [ranked[:places]]
        if "revenue" in names:
            ways.append(Wanted("summary_stats", {"group_by": groupings[0]}, days))
        products = {sku: goods.product for sku, goods in self._truth.goods.items()}
        leaders = [[products.get(label, label) for label in each] for each in leaders]
        return Expected([ways], [checks.leads_with(leaders, labels(self._truth, groupings[0]))], True)

    def with_status(self, status: str, days: Days | None = None) -> Expected:
        ways = [Wanted("list_orders", {"status": status}, days), Wanted("summary_stats", days=days)]
        return Expected([ways], [checks.number(self._truth.count(days, status))], True)

    def largest_order(self, days: Days) -> Expected:
        ways = [Wanted("list_orders", {"sort": "largest"}, days), Wanted("list_orders", days=days)]
        every = {order.id: rf"(?<![\d.,]){order.id}(?![.,]?\d)" for order in self._truth.orders}
        return Expected([ways], [checks.leads_with([[self._truth.largest(days).id]], every)])

    def stock(self, sku: str) -> Expected:
        goods = self._truth.goods[sku]
        ways = [
            self._product(sku),
            Wanted("stock_report", {"view": "all"}, takes_any_range=True),
            Wanted(
                "stock_report",
                {"view": "all", "product": sku},
                takes_any_range=True,
                spellings={"product": self._spellings(goods.product)},
            ),
        ]
        return Expected([ways], [checks.number(goods.stock)])

    def price(self, sku: str) -> Expected:
        return Expected([[self._product(sku)]], [checks.number(money(self._truth.goods[sku].price_cents))])

    def stock_list(self, view: StockView) -> Expected:
        listed = [goods.product for goods in self._truth.stock_list(view, LAST_30_DAYS)]
        way = Wanted("stock_report", {"view": view}, takes_any_range=True)
        return Expected([[way]], [checks.lists(listed, labels(self._truth, "product"))])

    def _product(self, sku: str) -> Wanted:
        spellings = self._spellings(self._truth.goods[sku].product)
        return Wanted("get_product", {"sku": sku}, spellings={"sku": spellings})

    def _spellings(self, product: str) -> str:
        """Any of its SKUs, or a word of its name that no other product has."""
        goods = self._truth.goods.values()
        others = " ".join(f"{each.name} {each.sku}" for each in goods if each.product != product).lower()
        words = [word for word in re.findall("[a-z]{3,}", product.lower()) if word not in others]
        return "|".join([*words, *(each.sku for each in goods if each.product == product)])

    def _values(
        self, names: Sequence[str], days: Days, filters: Mapping[str, str]
    ) -> dict[str, Decimal | int]:
        """Leaves out the figures that no tool gives under these filters."""
        truth, values = self._truth, self._sales.within(days, **filters).figures()
        if not filters:
            values |= {"revenue": truth.revenue(days), "profit": truth.profit(days)}
            values |= {"refunded": truth.refunded(days), "orders_count": truth.count(days)}
        elif code := filters.get("promo_code"):
            values["orders_count"] = sum(order.promo_code == code for order in truth.within(days))
        elif product := filters.get("product"):
            lines = truth.earning_lines(days)
            values["quantity"] = sum(line.quantity for line in lines if line.goods.product == product)
        return {name: values[name] for name in names if name in values}

    def _ways(self, name: str, days: Days, filters: Mapping[str, str]) -> Iterator[Wanted]:
        if name == "quantity":
            yield Wanted("summary_stats", {"group_by": "product"}, days)
            return
        tool = "summary_stats" if name in _OF_A_SUMMARY else "sales_report"
        spellings = {"product": self._spellings(filters["product"])} if "product" in filters else {}
        if tool == "sales_report" or not filters:
            yield Wanted(tool, filters, days, spellings=spellings)
            by = "day" if days[0] == days[1] else "month" if days in (APRIL, MAY, JUNE) else None
            if by and (name in _OF_A_GROUP or tool == "summary_stats"):
                yield Wanted(tool, {**filters, "group_by": by}, takes_any_range=True, spellings=spellings)
        if name == "orders_count":
            yield Wanted("list_orders", filters, days)
        if name in _OF_A_GROUP:
            yield from (Wanted(tool, {"group_by": by}, days) for by in filters)

    def _by_label(self, name: str, by: str, days: Days) -> Mapping[str, Decimal | int]:
        if name != "revenue":
            return {
                label: sales.figures()[name] for label, sales in self._sales.within(days).grouped(by).items()
            }
        cents: Counter[str] = Counter()
        for line in self._truth.earning_lines(days):
            cents[getattr(line.goods, "sku" if by == "variant" else by)] += line.cents
        return cents
