"""A query: what is asked for, and the parts that narrow, group, rank or compare it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from counterhand.core.periods import Days
from counterhand.snapshots.orders.metrics.definitions import (
    ORDER_DIMENSIONS,
    SALES_DIMENSIONS,
    SALES_FIGURES,
    SALES_FILTERS,
)
from counterhand.snapshots.orders.model import CAUSES

# `revenue` and `refunds` are of whole orders. Orders themselves are counted or listed, so they stand apart.
FIGURES = (*(name for name in SALES_FIGURES if name != "orders"), "revenue", "refunds")
DIMENSIONS = tuple(SALES_DIMENSIONS | ORDER_DIMENSIONS)
STOCK_LISTS = ("reorder", "slow", "sold_out", "never_sold", "stock_value")
REFUSALS = ("change", "personal", "no_data", "exception")
RANKS = ("top", "bottom", "newest", "oldest")
COMPARISONS = ("previous_period", "previous_year")
# Each takes a number, and bounds an order's total.
BOUNDS = ("over", "at_least", "under", "at_most")
# Words that are a whole filter, each with the tools' argument and its value.
CONDITIONS: dict[str, tuple[str, str | bool]] = {
    "unpaid": ("status", "new"),
    "unshipped": ("status", "paid"),
    **{status: ("status", status) for status in ("shipped", "delivered", "cancelled", "refunded")},
    **{cause: ("signal", cause) for cause in CAUSES},
    "with_refund": ("has_refund", True),
    "partly_shipped": ("partly_shipped", True),
    "with_code": ("has_promo_code", True),
    "without_code": ("has_promo_code", False),
    "owing": ("owes_money", True),
    "new_customers": ("customer_type", "new"),
    "returning_customers": ("customer_type", "returning"),
}
# The filters of `list_orders`.
LIST_FILTERS = {
    *(name for name, _ in CONDITIONS.values() if name != "customer_type"),
    *(*BOUNDS, "promo_code", "product", "outlet", "country"),
}
# Those of them that no figure of sales has.
ORDER_CONDITIONS = LIST_FILTERS - SALES_FILTERS.keys()
# For the figures that one order has, the field of `get_order`.
OF_ONE_ORDER = {
    **dict.fromkeys(("gross_profit", "profit_after_fees"), "profit"),
    **dict.fromkeys(("refunds", "returns"), "refunded"),
    "discounts": "discount",
    "shipping": "delivery_cost",
    "tax": "tax",
}

_OF_SALES = {*SALES_FILTERS, "dates", "compare", "by", "rank"}
# Each subject, with the parts that a query about it may have.
SUBJECTS: dict[str, set[str]] = {
    subject: parts
    for subjects, parts in (
        (FIGURES, _OF_SALES),
        (OF_ONE_ORDER, {*_OF_SALES, "order"}),
        (["orders"], _OF_SALES | LIST_FILTERS),
        (["problems"], {"dates"}),
        (["order", "items"], {*LIST_FILTERS, "order", "dates", "rank"}),
        (["events", "comments"], {"text", "order", "dates", "rank"}),
        (["stock", "price"], {"product", "order", "rank", "dates"}),
        (["sold_out", "stock_value"], {"product", "rank"}),
        (["slow", "never_sold", "bought_with"], {"product", "rank", "dates"}),
        (["reorder"], {"product", "rank", "dates", "lead_days"}),
        (["why"], {"outlet", "dates", "compare"}),
        (["customers", "cohorts"], {"outlet", "dates"}),
        (["first_product"], {"outlet", "dates", "rank"}),
        (REFUSALS, set()),
    )
    for subject in subjects
}
MOST_ROWS = 50


@dataclass(frozen=True)
class Query:
    subject: str
    # By the name of a tool's argument, or one of `BOUNDS`, `order`, `text` and `lead_days`.
    filters: Mapping[str, str | bool] = field(default_factory=dict)
    # With none, it is all time. With several, they are compared.
    ranges: tuple[Days, ...] = ()
    compare: str = ""
    by: tuple[str, ...] = ()
    rank: str = ""
    limit: int | None = None
    # More figures to give beside the subject.
    beside: tuple[str, ...] = ()

    @property
    def days(self) -> Days:
        return self.ranges[0] if self.ranges else Days()

    def text_of(self, name: str) -> str | None:
        return str(self.filters[name]) if name in self.filters else None

    def parts(self) -> list[str]:
        others = {
            "dates": self.ranges,
            "compare": self.compare or self.ranges[1:],
            "by": self.by,
            "rank": self.rank,
        }
        return [*self.filters, *(name for name, value in others.items() if value)]

    def misfits(self) -> list[str]:
        """Return the parts that its subject cannot have."""
        fitting = SUBJECTS[self.subject]
        if "order" in self.filters:
            fitting = fitting & {"order", "signal", "text"}
        return [part for part in self.parts() if part not in fitting]

    def without(self, *parts: str) -> "Query":
        blanks: dict[str, dict[str, Any]] = {
            "dates": {"ranges": (), "compare": ""},
            "compare": {"ranges": self.ranges[:1], "compare": ""},
            "by": {"by": ()},
            "rank": {"rank": "", "limit": None},
        }
        changes = {name: value for part in reversed(parts) for name, value in blanks.get(part, {}).items()}
        return replace(self, filters={k: v for k, v in self.filters.items() if k not in parts}, **changes)

    def cannot_combine(self, *parts: str) -> "UnclearError":
        """Return the error that names these parts, and offers the query without them."""
        return UnclearError("cannot_combine", [self.without(*parts)], parts=list(parts))

    def as_dict(self) -> dict[str, Any]:
        ranges = [{"first": d.first and str(d.first), "last": d.last and str(d.last)} for d in self.ranges]
        others = {name: getattr(self, name) for name in ("compare", "by", "rank", "limit", "beside")}
        return {
            "want": self.subject,
            **self.filters,
            **{k: v for k, v in others.items() if v},
            "ranges": ranges,
        }


class UnclearError(Exception):
    """The question is no query. `template` says why, with `values`, and `nearest` are queries to offer."""

    def __init__(self, template: str, nearest: list[Query] | None = None, /, **values: list[str]) -> None:
        self.template, self.nearest, self.values = template, nearest or [], values
