"""A request: a plan that code has checked, given its dates, and joined to the question before it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from counterhand.core.countries import country_code
from counterhand.core.periods import Days
from counterhand.locales import CODES, FALLBACK
from counterhand.owner.ask.planning.cues import Cues
from counterhand.owner.ask.planning.dates import FoundDays
from counterhand.owner.ask.planning.plan import FIGURES, MOST_ROWS, REFUSALS, Plan

_MOST_RANGES = 6
_MOST_LEAD_DAYS = 365
_COUNTED = (*FIGURES, "orders")
_RECENT = timedelta(days=29)


class BadPlanError(Exception):
    """The message goes back to the model, so it holds only what the model or the owner wrote."""


@dataclass(frozen=True)
class Request:
    plan: Plan
    today: date
    # With none, it is all time. With several, they are compared.
    ranges: tuple[Days, ...] = ()
    lead_days: int | None = None
    # Numbers in the question that the plan has no place for, such as "over 500".
    unused: tuple[str, ...] = ()

    # The same for words, each with its kind of label.
    left_out: tuple[tuple[str, str], ...] = ()
    # Whether it has a word such as "it", for what the last answer was about.
    refers_back: bool = False
    # Whether it asks for a figure of the order that the last answer was about.
    is_of_last_order: bool = False

    @classmethod
    def refusal(cls, want: str, language: str, today: date) -> "Request":
        return cls(Plan.model_validate({"want": want, "language": _with_a_file(language)}), today)

    @property
    def days(self) -> Days:
        return self.ranges[0] if self.ranges else Days()

    def is_unfinished(self, days: Days) -> bool:
        return bool(days.first and days.last and days.first <= self.today <= days.last)

    def as_dict(self) -> dict[str, Any]:
        ranges = [{"first": d.first and str(d.first), "last": d.last and str(d.last)} for d in self.ranges]
        return self.plan.given() | {"ranges": ranges}


def request_for(plan: Plan, cues: Cues, dates: FoundDays, today: date, earlier: Request | None) -> Request:
    if plan.want in REFUSALS or (dates.is_future and plan.want != "reorder"):
        return Request.refusal(plan.want if plan.want in REFUSALS else "no_data", plan.language, today)
    fields = plan.given() | {"language": _with_a_file(plan.language)}
    if plan.country:
        if not (country := country_code(plan.country)):
            raise BadPlanError("`country` is not a country. Give its English name, or leave it out.")
        fields["country"] = country
    if plan.limit:
        fields["limit"] = min(plan.limit, MOST_ROWS)
    ranges, lead_days = tuple(dates.ranges[:_MOST_RANGES]), None
    if plan.want == "reorder" and dates.duration_days:
        ranges, lead_days = (), min(dates.duration_days, _MOST_LEAD_DAYS)
    if earlier and _is_of_last_order(fields, cues, earlier) and not ranges:
        return Request(Plan(**fields), today, is_of_last_order=True)
    if earlier and (plan.want == "same" or cues.has("follow_up")):
        fields, ranges = _continued(earlier, fields, ranges)
    elif plan.want == "same":
        raise BadPlanError("There is no earlier plan, so `want` cannot be same.")
    if cues.has("all_time") and not dates.ranges:
        ranges = ()
    if "compare" in fields and not ranges:
        ranges = (Days(today - _RECENT, today),)
    if fields.get("status") == "unshipped" and ranges == (Days(today, today),):
        # "What has to go out today?" is about orders of any day.
        ranges = ()
    used = [word for value in fields.values() for word in str(value).split()]
    # In a question on stock or price, a number is a size, and every size is shown.
    numbers = () if fields["want"] in ("stock", "price") else (*cues.orders, *cues.numbers, *cues.amounts)
    if "compare" in fields and dates.ranges and (first := dates.ranges[0].first):
        # As in "the last 7 days against the 7 before".
        used.append(str((today - first).days + 1))
    unused = [number for number in numbers if number not in used]
    # With no cues at all, the model has read the question by itself.
    refers_back = cues.has("follow_up", "that_order", "how_many", "price") or not cues.names
    plan = Plan(**_simplified(fields, ranges))
    return Request(plan, today, ranges, lead_days, tuple(unused), _left_out(plan, cues), refers_back)


def _left_out(plan: Plan, cues: Cues) -> tuple[tuple[str, str], ...]:
    left = [("country", code) for code in cues.countries if not plan.country and plan.by != "country"]
    if plan.by:
        groups = cues.among(("week", "month", "country", "channel"))
        left += [("by", name) for name in groups if name != plan.by and not getattr(plan, name, None)]
    if plan.status and cues.has("revenue") and not cues.has("order_count"):
        left.append(("figure", "revenue"))
    return tuple(left)


def _is_of_last_order(fields: dict[str, Any], cues: Cues, earlier: Request) -> bool:
    """As "and the profit?" is, after a question about one order."""
    was_of_one = earlier.is_of_last_order or earlier.plan.order or earlier.plan.want in ("order", "items")
    is_bare = fields["want"] in FIGURES and fields.keys() <= {"language", "want", "in_english"}
    return bool(was_of_one) and is_bare and cues.has("follow_up", "that_order")


def _with_a_file(language: str) -> str:
    return language if language in CODES else FALLBACK


def _simplified(fields: dict[str, Any], ranges: tuple[Days, ...]) -> dict[str, Any]:
    """Without a breakdown that would have one group: "the category Shoes", or two months by month."""
    by, has_product = fields.get("by"), "product" in fields
    is_filtered = by in fields or (by == "category" and has_product)
    if (is_filtered and by != "product") or (by in ("week", "month") and len(ranges) > 1):
        fields = {name: value for name, value in fields.items() if name != "by"}
        fields |= {"by": "product"} if by == "category" and "sort" in fields else {}
    if fields["want"] == "sold_out" and has_product:
        fields["want"] = "stock"
    return fields


def _continued(
    earlier: Request, fields: dict[str, Any], ranges: tuple[Days, ...]
) -> tuple[dict[str, Any], tuple[Days, ...]]:
    """What the new question leaves unsaid is kept, as far as it still makes sense."""
    before = earlier.plan.given()
    want = before["want"] if fields["want"] == "same" else fields["want"]
    if want != before["want"] and not (want in _COUNTED and before["want"] in _COUNTED):
        return fields, ranges
    dropped = {"when", *["in_english"] * ("product" in fields), *["text_in_english"] * ("text" in fields)}
    if want != before["want"] or "problem" in fields or "status" in fields:
        dropped |= {"problem", "status"}
    if ranges or fields.keys() & {"sort", "status"}:
        dropped.add("order")
    if "order" in fields:
        dropped |= {"sort", "status", "problem"}
    if want != before["want"] and "by" not in before:
        dropped |= {"sort", "limit"}
    if fields.get("by", before.get("by")) != before.get("by"):
        # The new grouping replaces a filter of its own kind, and the ranking of the old one.
        dropped |= {fields["by"], "sort", "limit"}
    if len(ranges) == 1 and "compare" not in fields and len(earlier.ranges) > 1:
        dropped.add("compare")
    kept = {name: value for name, value in before.items() if name not in dropped}
    return kept | fields | {"want": want}, ranges or earlier.ranges
