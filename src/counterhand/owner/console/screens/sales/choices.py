"""What a Sales page's address asks for: the range, the filters and the figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.view import View, address
from counterhand.owner.console.words import label
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Link
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES, SALES_FILTERS
from counterhand.snapshots.orders.model import NONE

COMPARISONS = {"previous_period": "Previous period", "previous_year": "Previous year"}
# These dimensions' column labels, such as "Day" and "Code", are too short to stand alone.
_DIMENSION_NAMES = {
    "weekday": "Day of the week",
    "promo_code": "Discount code",
    "customer_type": "Type of customer",
}


@dataclass(frozen=True)
class Choices:
    chosen: ChosenRange
    compare: str
    filters: Mapping[str, str]
    # Empty unless the owner has chosen some.
    figures: list[str]

    @classmethod
    async def of(cls, view: View) -> Self:
        chosen = await ChosenRange.of(view)
        compare = view.asked("compare") if view.asked("compare") in COMPARISONS else "previous_period"
        return cls(
            chosen,
            compare if chosen.can_be_compared else "none",
            {name: text for name in SALES_FILTERS if (text := view.asked(name))},
            [name for name in SALES_FIGURES if name in view.all_asked("figures")],
        )

    @property
    def arguments(self) -> Result:
        return {**self.chosen.arguments, **self.filters, "compare": self.compare}

    def chips(self, view: View, names: Mapping[tuple[str, str], str] = {}) -> list[Link]:
        """Each filter's link removes it. `names` has what some groups are called, by dimension and key."""
        return [
            Link(
                f"{dimension_name(name)}: "
                f"{names.get((name, key)) or _name(name, key, SALES_FILTERS[name].name_of(key))}",
                view.url(**{name: ""}),
            )
            for name, key in self.filters.items()
        ]


def dimension_name(name: str) -> str:
    return _DIMENSION_NAMES.get(name) or label("column", name)


def totals_shown(view: View, report: Result) -> tuple[Result, str]:
    """Return the totals of the asked or the first currency, and its code if the shop sold in several."""
    every = report["totals"]
    totals = next((each for each in every if each["currency"] == view.asked("currency")), every[0])
    return totals, totals["currency"] if len(every) > 1 else ""


def group_name(dimension: str, row: Result) -> str:
    name = _name(dimension, row["key"], row["name"])
    return f"{name}, in part" if row.get("partial") else name


def _name(dimension: str, key: str, name: str) -> str:
    if key == NONE:
        return "No code" if dimension == "promo_code" else "Not stated"
    return name


def group_url(dimension: str, key: str, sales_url: Callable[..., str]) -> str:
    """Return the address of a group's own sales. `sales_url` takes a filter."""
    if dimension == "order":
        return address("/order", id=key)
    can_filter = dimension in SALES_FILTERS and (key != NONE or dimension != "product")
    return sales_url(**{dimension: key}) if can_filter else ""


def group_cell(view: View, dimension: str, row: Result) -> Cell:
    url = group_url(dimension, row["key"], lambda **chosen: view.url("/sales", by="", figure="", **chosen))
    return Cell(group_name(dimension, row), link=url)
