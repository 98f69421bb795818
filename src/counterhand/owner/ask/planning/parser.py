"""From a text's meanings to its query. Whatever has no place in the query is asked about."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date

from counterhand.core.periods import Days
from counterhand.owner.ask.figures import figures_in
from counterhand.owner.ask.planning.following import Earlier, joined
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.query import (
    BOUNDS,
    CONDITIONS,
    DIMENSIONS,
    FIGURES,
    MOST_ROWS,
    ORDER_CONDITIONS,
    RANKS,
    REFUSALS,
    SUBJECTS,
    Query,
    UnclearError,
)
from counterhand.owner.ask.planning.scanning import Scan, Value
from counterhand.owner.ask.planning.subjects import with_subject
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES, SALES_FILTERS

_MOST_RANGES = 6
_MOST_LEAD_DAYS = 365
# The answers about these hold a percentage or an average.
_WITH_A_RATE = (
    *(name for name, each in SALES_FIGURES.items() if each.unit in ("percent", "duration")),
    *("average_order_value", "customers", "cohorts", "first_product", "why"),
)
_GOODS = ("product", "variant")


def parse(found: Scan, shop: ShopNames, today: date, earlier: Earlier | None = None) -> Query:
    if found.unplaced:
        raise UnclearError("unplaced", words=list(dict.fromkeys(found.unplaced)))
    if refusal := next((each for each in found.meanings if each in REFUSALS), None):
        return Query(refusal)
    found, said = _parts(found, shop)
    query = with_subject(found, said)
    if found.dates.is_future and query.subject != "reorder":
        return Query("no_data")
    query = joined(query, found, earlier)
    query = _settled(replace(query, subject=query.subject or _implied(said, found)), found, today)
    if query.subject in REFUSALS:
        return Query(query.subject)
    if query.subject == "stock" and not query.parts() and found.has("it", "also", "how_many"):
        raise UnclearError("which_product")
    if found.has("relative") and query.subject not in _WITH_A_RATE and "compare" not in query.parts():
        raise UnclearError("no_rates", [query.without(*query.misfits())])
    if misfits := query.misfits():
        raise query.cannot_combine(*misfits)
    return query


def _parts(found: Scan, shop: ShopNames) -> tuple[Scan, Query]:
    """Return the scan with what its values imply, and all of the query but its subject."""
    ranks = [each for each in dict.fromkeys(found.meanings) if each in RANKS]
    values: dict[str, list[str | bool]] = defaultdict(list)
    for name, value in (CONDITIONS[each] for each in found.meanings if each in CONDITIONS):
        values[name].append(value)
    numbers = [each for each in found.values if each.text.isdecimal()]
    if len(numbers) == 2 and "between" in numbers[0].before:
        ends = {numbers[0]: ("at_least",), numbers[1]: ("at_most",)}
        found = found._replace(
            values=[each._replace(before=ends.get(each, each.before)) for each in found.values]
        )
    for each in found.values:
        name, text = _filter_of(each, found, shop, has_rank=bool(ranks))
        values[name].append(text)
    by = [each for each in dict.fromkeys(found.meanings) if each in DIMENSIONS]
    by = [each for each in by if each not in values or (each == "product" and found.has("each", *RANKS))]
    limits = values.pop("limit", [])
    filters = {}
    for name, several in values.items():
        if "order" in values and name in ("status", "has_refund", "owes_money"):
            continue  # These only ask about that order, whose story tells them.
        if name == "carrier" or (len(set(several)) > 1 and name in SALES_FILTERS and name not in _GOODS):
            by.append(name)
            found = found._replace(meanings=[*found.meanings, "each"])
        elif len(set(several)) > 1:
            raise UnclearError("one_at_a_time")
        else:
            filters[name] = several[0]
    if len(ranks) > 1 or len(limits) > 1 or len(by) > 2 or len(found.dates.ranges) > _MOST_RANGES:
        raise UnclearError("one_at_a_time")
    if found.has(*BOUNDS) and not filters.keys() & set(BOUNDS):
        raise UnclearError("unclear")
    compare = next((each for each in ("previous_year", "previous_period") if found.has(each)), "")
    is_split = found.has("previous_period") and any(name in values for name in by)
    ranges = tuple(found.dates.ranges)
    return found, Query(
        "",
        filters,
        ranges,
        "" if ranges[1:] or is_split else compare,
        tuple(dict.fromkeys(by)),
        "".join(ranks),
        max(1, min(int(limits[0]), MOST_ROWS)) if limits else None,
    )


def _filter_of(value: Value, found: Scan, shop: ShopNames, *, has_rank: bool) -> tuple[str, str]:
    """Tell what a value is from the words beside it, and else from the shop's names."""
    text, beside = value.text, (*value.before, *value.after)
    numbers = [each for each in figures_in(text) if each.text == text]
    if numbers and (bound := next((each for each in beside if each in BOUNDS), None)):
        return bound, str(max(numbers[0].values))
    if has_rank and text.isdecimal() and len(text) < 3 and "order_number" not in value.before:
        return "limit", text
    has_digit = bool(re.search(r"\d", text))
    if has_digit and "order_number" in value.before:
        return "order", text
    if found.has("events", "comments") and not text.isdecimal():
        return "text", text
    named = [each for each in beside if each in SALES_FILTERS]
    if known := shop.dimensions_of(text):
        return next((each for each in named if each in known), known[0]), text
    if named and (named[0] in value.before or not has_digit):
        return named[0], text
    if has_digit and len(text) < 3:
        raise UnclearError("unplaced", words=[text])
    return "order" if has_digit and " " not in text else "product", text


def _implied(said: Query, found: Scan) -> str:
    """Return the subject of a text that names none, such as "cancelled in May" or "top 5 by country"."""
    if "order" in said.filters:
        return "order"
    if said.filters.keys() & ORDER_CONDITIONS:
        return "orders"
    if said.by in (("status",), ("carrier",)):
        return "orders"
    if said.rank in ("top", "bottom") or said.compare or said.ranges[1:] or found.has("each"):
        return "net_sales"
    nearest = (
        [replace(said, subject=each) for each in ("net_sales", "orders", "stock")] if said.parts() else []
    )
    raise UnclearError("unclear", [each for each in nearest if not each.misfits()])


def _settled(query: Query, found: Scan, today: date) -> Query:
    """Give the parts the sense that they have beside this subject."""
    subject, filters = query.subject, dict(query.filters)
    if "order" in filters and query.rank == "newest":
        query = query.without("rank")
    if "by" not in SUBJECTS[subject] or "order" in filters:
        # In "which products are sold out" and "the status of 1042", the noun groups nothing.
        nouns = (*_GOODS, *["status", "carrier"] * (subject == "order"))
        query = replace(query, by=tuple(each for each in query.by if each not in nouns))
    elif not (query.rank or found.has("each", "which")):
        # "How many products sold" asks for a total, and "sales for the month" lacks a date.
        nouns = ("product", *["carrier"] * bool(filters.keys() & {"signal", "status"}))
        query = replace(query, by=tuple(each for each in query.by if each not in nouns))
        if set(query.by) & set(found.meanings) - {"status"}:
            raise UnclearError("unclear", [query])
    elif subject in FIGURES and query.rank and not query.by:
        query = replace(query, by=("product",))
    if "product" in SUBJECTS[subject] and "category" not in SUBJECTS[subject] and "category" in filters:
        filters["product"] = filters.pop("category")
    if subject in ("customers", "cohorts", "first_product"):
        filters.pop("customer_type", None)
    if subject == "reorder" and (length := found.dates.duration_days):
        # "Tomorrow" is when the order is placed.
        filters |= {"lead_days": str(min(length, _MOST_LEAD_DAYS))} if length > 1 else {}
        query = query.without("dates")
    is_current = all(days.first and days.last and days.first <= today <= days.last for days in query.ranges)
    is_open_today = filters.get("status") == "paid" and query.ranges == (Days(today, today),)
    is_of_stock = subject in ("stock", "price", "reorder", "sold_out", "stock_value") and not query.rank
    query = replace(query, filters=filters)
    # "What do I ship today" and "what is sold out this week" ask how things stand, and not about those days.
    return query.without("dates") if is_open_today or (is_of_stock and is_current) else query
