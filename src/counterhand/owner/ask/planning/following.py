"""Joining a query to the last one, if it cannot stand alone."""

from dataclasses import replace
from typing import NamedTuple

from counterhand.owner.ask.planning.query import FIGURES, ORDER_CONDITIONS, SUBJECTS, Query, UnclearError
from counterhand.owner.ask.planning.scanning import Scan
from counterhand.snapshots.orders.metrics.definitions import SALES_FILTERS


class Earlier(NamedTuple):
    """The last query, and the order or product that its answer was about. No model is told of these."""

    query: Query
    order: str | None = None
    product: str | None = None


# A question that would follow on from this is asked about.
UNANSWERED = Earlier(Query("no_data"))


def joined(query: Query, found: Scan, earlier: Earlier | None) -> Query:
    """`query` holds only what the text says, so its subject may be blank."""
    subject, has_own_dates = query.subject, bool(query.subject and query.ranges)
    if earlier is None or earlier is UNANSWERED:
        points_at_nothing = found.has("it") and not query.parts()
        if points_at_nothing or (earlier and found.has("also", "it") and not has_own_dates):
            raise UnclearError("unclear")
        return query
    needs_a_thing = subject in ("order", "items", "price") or (subject == "stock" and found.has("how_many"))
    is_incomplete = not subject or (needs_a_thing and not query.without("by").parts())
    if is_incomplete or found.has("it") or (found.has("also") and not has_own_dates):
        return _filled_in(query, found, earlier)
    return query


def _filled_in(query: Query, found: Scan, earlier: Earlier) -> Query:
    """Fill in from the last query what this one leaves unsaid."""
    last, subject = earlier.query, query.subject
    if not subject:
        # "Cancelled" or "1042" asks something of its own, where "Canada" or "by month" does not.
        stands_alone = query.filters.keys() - SALES_FILTERS.keys() and not found.has("also", "it")
        if stands_alone or replace(query, subject=last.subject).misfits():
            return query
    elif not found.has("it"):
        # "And how many orders?" keeps the place and the dates, and not the last question's problem.
        last = last.without(*ORDER_CONDITIONS, "text", *["by", "rank"] * (subject not in FIGURES))
    subject = subject or last.subject
    # A new subject may be asked of the order or product that the last answer found.
    if subject != last.subject and not query.filters.keys() & {"order", "product"}:
        if earlier.order and "order" in SUBJECTS[subject] and not query.ranges:
            return replace(query, filters={**query.filters, "order": earlier.order})
        if earlier.product and subject in ("stock", "price", "reorder", "bought_with"):
            return replace(query, filters={**query.filters, "product": earlier.product})
    if "order" in query.filters:
        return replace(query, subject=subject)
    # A dimension is either a filter or a grouping, so whichever is new replaces the other.
    last = replace(last, subject=subject).without(*query.by, *["order"] * bool(query.rank or query.ranges))
    last = last.without(
        *last.misfits(), *["dates"] * (subject in ("stock", "price") or found.has("all_time"))
    )
    last = last.without(*(each for each in last.by if each in query.filters))
    is_regrouped = bool(query.by) or any(each in query.filters for each in last.by)
    return Query(
        subject,
        {**last.filters, **query.filters},
        query.ranges or last.ranges,
        query.compare or ("" if query.ranges else last.compare),
        query.by if is_regrouped else last.by,
        query.rank or ("" if is_regrouped else last.rank),
        query.limit or (None if is_regrouped else last.limit),
        query.beside if query.subject or query.by or query.compare else last.beside,
    )
