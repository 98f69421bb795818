"""Whether a model's restatement keeps to its question. A fault is told to the model."""

import re
from datetime import date

from counterhand.core.periods import Days
from counterhand.owner.ask.planning.folding import folded, words_of
from counterhand.owner.ask.planning.lexicon import lexicon
from counterhand.owner.ask.planning.query import (
    BOUNDS,
    COMPARISONS,
    CONDITIONS,
    FIGURES,
    RANKS,
    REFUSALS,
    STOCK_LISTS,
)
from counterhand.owner.ask.planning.scanning import Scan, Value
from counterhand.snapshots.orders.metrics.definitions import PERIODS

# Of 100. "2day" is 67 like "today".
_LEAST_LIKENESS = 65
# The dates of a question about these are mostly asides: "the supplier comes on Friday".
_TIMELESS = ("stock", "price", *STOCK_LISTS, "unshipped", "order_number")
# Within each of these, a small model is apt to put one meaning for another.
_FAMILIES = ({*FIGURES, "sales", "money"}, {*CONDITIONS, *STOCK_LISTS})
# Within each of these, it may be right to.
_KINDRED = (
    {"sales", "money", "revenue", "net_sales", "gross_sales", "total_sales", "units", "average_order_value"},
    {"gross_profit", "profit_after_fees"},
    {"refunds", "returns"},
    {"refunded", "with_refund", "refund_not_arrived"},
    {"reorder", "sold_out"},
    {"slow", "never_sold"},
    {"shipped", "stuck_in_delivery", "unshipped"},
    {"cancelled", "out_of_stock_cancel", "payment_failed"},
)


class FaultError(Exception):
    """The message goes back to the model."""


def checked(query: Scan, question: Scan, today: date) -> Scan:
    """Return the restatement with the question's own dates. Raises `FaultError`."""
    if query.has(*REFUSALS):
        return query._replace(unplaced=[])
    if question.meanings[:1] == ["change"]:
        raise FaultError("The question tells you to change something.")
    _check_meanings(query, question)
    _check_values(query, question)
    query = query._replace(meanings=[*query.meanings, *["also"] * question.has("also")])
    return _with_dates(query, question, today)


def _check_meanings(query: Scan, question: Scan) -> None:
    is_about_money = question.has("sales", "money", "why", "how_much", *FIGURES)
    if question.has("orders") and not is_about_money and query.has("sales") and not query.has("orders"):
        raise FaultError("The question says: orders.")
    for family in _FAMILIES:
        asked, given = (family.intersection(each.meanings) for each in (question, query))
        allowed = asked.union(*(kindred for kindred in _KINDRED if kindred & asked))
        if asked - {"sales", "money"} and given and allowed.isdisjoint(given):
            raise FaultError(f"The question says: {', '.join(sorted(map(lexicon('en').spelling, asked)))}.")


def _check_values(query: Scan, question: Scan) -> None:
    typed, written = ({_plain(each.text) for each in found.values} for found in (question, query))
    if added := [each.text for each in query.values if _is_exact(each) and _plain(each.text) not in typed]:
        raise FaultError(f"The question does not say {added[0]}.")
    if left_out := [
        each.text for each in question.values if _matters(each) and _plain(each.text) not in written
    ]:
        raise FaultError(f"You left out {left_out[0]}.")


def _with_dates(query: Scan, question: Scan, today: date) -> Scan:
    asked, given = (_past_ranges(each, today) for each in (question, query))
    # "One day off" and "30 days to deliver" name no dates.
    is_a_length = question.dates.duration_days and not question.dates.is_future and len(asked) == 1
    asked = set() if is_a_length and not query.dates.duration_days else asked
    own = query._replace(dates=question.dates._replace(is_future=query.dates.is_future))
    if asked and not given and not query.has("all_time", *_TIMELESS):
        raise FaultError("You left out the dates.")
    is_compared = query.has(*COMPARISONS) or len(given) > 1 or (question.has(*COMPARISONS) and bool(given))
    if given <= asked and not (is_compared and len(asked) == 2):
        return query
    if len(given) <= len(asked) <= 1 + is_compared and not (len(asked) == 1 and _is_inside(*given, *asked)):
        return own
    if len(asked) == 1 and asked < given and min(given, key=lambda days: days.first or date.min) in asked:
        # What it is compared with went unread, and that is hardly a later time.
        return own
    if given & asked or _has_unread_dates(question, query):
        return query
    raise FaultError("Those dates are not in the question.")


def _is_inside(part: Days, whole: Days) -> bool:
    return (whole.first or date.min) <= (part.first or date.min) and (part.last or date.max) <= (
        whole.last or date.max
    )


def _has_unread_dates(question: Scan, query: Scan) -> bool:
    """Whether the question names a time in words that code could not read, such as "last mnth"."""
    from rapidfuzz import fuzz

    typed = {*words_of(" ".join(question.unplaced)), *question.date_words, *(e.text for e in question.values)}
    written = (word for word in query.date_words if len(word) > 3 and word not in ("last", "this"))
    is_respelled = any(fuzz.ratio(word, each) >= _LEAST_LIKENESS for word in written for each in typed)
    return is_respelled or question.has(*PERIODS)


def _past_ranges(found: Scan, today: date) -> set[Days]:
    """Ranges that differ only after today are the same."""
    return {Days(days.first, min(days.last or today, today)) for days in found.dates.ranges}


def _plain(text: str) -> str:
    return re.sub(r"\W", "", folded(text))


def _is_exact(value: Value) -> bool:
    """Whether it is a number or a code. A name may be translated, and a count of rows changes no figure."""
    is_limit = set(RANKS) & {*value.before, *value.after} and len(value.text) < 3
    return bool(re.search(r"\d", value.text)) and " " not in value.text and not is_limit


def _matters(value: Value) -> bool:
    """Whether a value of the question is a code, an order's number or a bound, and so no aside."""
    is_code = bool(re.match("[A-Z]{2}", value.text))
    is_bound = bool(set(BOUNDS) & {*value.before, *value.after})
    is_an_order = "order_number" in value.before or (value.text.isdecimal() and len(value.text) > 3)
    return _is_exact(value) and (is_code or is_bound or is_an_order)
