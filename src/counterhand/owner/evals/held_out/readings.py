"""The calls and the answers that are right for each kind of question."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from counterhand.owner.evals.cases import Case, Language, Wanted
from counterhand.owner.evals.checks import Check
from counterhand.owner.evals.truth import TrueOrder, Truth

SALES = ("net_sales", "total_sales", "revenue")
PROFIT = ("profit", "gross_profit")
ORDERS = ("orders", "orders_count")


class Expected(NamedTuple):
    needs: Sequence[Sequence[Wanted]]
    checks: Sequence[Check]


def held(
    number: int, language: Language, question: str, *parts: Expected, earlier: Sequence[str] = ()
) -> Case:
    needs = [need for part in parts for need in part.needs]
    checks = [check for part in parts for check in part.checks]
    return Case(f"held-{number:02}", question, needs, checks, "held-out", language=language, earlier=earlier)


def about(order: TrueOrder, *wanted: Check) -> Expected:
    return Expected([[Wanted("get_order", {"order_id": order.id})]], wanted)


def contents(order: TrueOrder) -> Expected:
    return about(order, _UNMARKED)


_UNMARKED = Check("is not marked yet", lambda answer: False)


class Readings:
    def __init__(self, truth: Truth) -> None:
        self._truth = truth

    def figure(self, *given: Any, **named: Any) -> Expected:
        return Expected([], [_UNMARKED])

    comparison = ranking = with_status = largest_order = stock = price = stock_list = figure
