"""What a question's cues settle, and what they leave to the model.

Left free, a small model fills in fields that the question never states. So it is offered only those that the
question gives some sign of.
"""

import re
from dataclasses import dataclass, field
from typing import Any, get_args

from counterhand.locales import CODES
from counterhand.owner.ask.planning.cues import Cues
from counterhand.owner.ask.planning.examples import nearest_examples
from counterhand.owner.ask.planning.plan import (
    FIGURES,
    MOST_CHARACTERS,
    MOST_ROWS,
    REFUSALS,
    By,
    Choices,
    Plan,
)
from counterhand.owner.ask.planning.wants import (
    ANY,
    CHANNELS,
    STATUSES,
    STOCK_LISTS,
    looks_like_a_promo_code,
    wants_for,
)
from counterhand.snapshots.orders.model import CAUSES

_DECLINING = ("change", "personal", "no_data")
_OF_STOCK = ("stock", "price", *STOCK_LISTS)
_COUNTED = (*FIGURES, "orders", "same")
# An order has only one of these, so two of them ask for a breakdown.
_ENDED = ("delivered", "cancelled", "refunded")
# For a question with a word of time that code cannot read.
_PERIODS = [
    "all time",
    "today",
    "yesterday",
    *(f"{which} {unit}" for unit in ("week", "month", "quarter", "year") for which in ("this", "last")),
]
_MOST_OFFERED = 12
_LEAST_LIKENESS_TO_SUGGEST = 0.4


@dataclass
class Options:
    settled: dict[str, Any] = field(default_factory=dict)
    choices: Choices = field(default_factory=dict)
    # The choices that the model may leave out.
    optional: set[str] = field(default_factory=set)

    def settle(self, name: str, value: object) -> None:
        """The first value stays, and None is no value."""
        if value is not None:
            self.settled.setdefault(name, value)

    def has(self, *names: str) -> bool:
        return not self.settled.keys().isdisjoint(names)


def open_options(question: str, *, has_earlier: bool) -> Options:
    """The model fills in everything. An order can still only be one that the owner typed."""
    choices: Choices = dict.fromkeys(name for name in Plan.model_fields if name != "order")
    choices |= {"language": [*CODES, "other"], "want": [*ANY, "same"] if has_earlier else ANY}
    if numbers := [word for word in re.findall(r"\w[\w/-]*", question) if re.search(r"\d", word)]:
        choices["order"] = list(dict.fromkeys(numbers))[:_MOST_OFFERED]
    return Options({}, choices, choices.keys() - {"language", "want"})


def options_for(question: str, cues: Cues, *, has_earlier: bool) -> Options:
    order = _order(cues)
    wants = wants_for(cues, has_order=bool(order), has_earlier=has_earlier)
    want, options = wants[0], Options(choices={"want": wants})
    if want in REFUSALS:
        return options
    options.settle("order", order)
    if want == "events":
        _add_search(cues, options)
    elif order:
        options.settle("problem", None if cues.has("why") else cues.first(CAUSES))
    else:
        _add_filters(cues, options, want)
        _add_names(cues, options, want)
        if want in _COUNTED:
            _add_breakdown(cues, options, want)
        _add_sort(cues, options, want)
        if cues.phrases and wants == ANY and not options.has("problem", "status", "by"):
            _add_suggestions(question, options, wants)
        if want in _COUNTED and cues.has("time") and not cues.dates.ranges and not options.has("by", "sort"):
            options.choices["when"] = _PERIODS
    if cues.phrases and want in ("revenue", "sales", "order", "price") and not cues.has(*CAUSES, "why"):
        # An unknown word may be what puts the question beyond the data.
        options.choices["want"] = list(dict.fromkeys([*wants, *_DECLINING]))
    return options


def _order(cues: Cues) -> str | None:
    """A bare number of three digits or more is an order's, unless it can be part of a product's name."""
    if cues.orders:
        return cues.orders[0]
    is_of_goods = cues.has("stock", "price", "units", "sales", "revenue", "how_many", "profit", *STOCK_LISTS)
    ids = [code for code in cues.codes if re.fullmatch(r"[A-Za-z]{1,4}-?\d{4,}", code)]
    if ids and not is_of_goods and cues.has("why", "problems", "status", "items", *STATUSES, *CAUSES):
        return ids[0]
    named = " ".join(cues.phrases).split() if is_of_goods else []
    return next((number for number in cues.numbers if len(number) >= 3 and number not in named), None)


def _add_search(cues: Cues, options: Options) -> None:
    if text := cues.quoted or next(iter(cues.codes), None):
        options.settle("text", text)
    elif cues.searchable and not options.has("order"):
        _offer(cues, options, "text", cues.searchable)
    elif cues.has("comments", "complaints"):
        options.settle("text", "comment")


def _add_filters(cues: Cues, options: Options, want: str) -> None:
    if want in _OF_STOCK:
        options.settle("product", next(iter(cues.codes), cues.quoted))
        return
    if want in ("orders", "order", "items", "same"):
        # "Which carrier shipped it" names no status.
        statuses = tuple(each for each in STATUSES if each != "shipped" or not cues.has("carrier"))
        status = cues.first(statuses) or ("refunded" if cues.has("refunds", "returns") else None)
        is_stuck = cues.has("slow") and not status
        options.settle("problem", cues.first(CAUSES) or ("stuck_in_delivery" if is_stuck else None))
        if (
            want == "orders"
            and len(set(cues.among(_ENDED)) | {status}) > 1
            and status in _ENDED
            and not options.has("problem")
        ):
            options.settle("by", "status")
        elif not options.has("problem"):
            options.settle("status", status)
    promo_codes = list(filter(looks_like_a_promo_code, cues.codes)) or cues.codes[-1:] * cues.has("code")
    options.settle("promo_code" if cues.has("code") else "product", cues.quoted)
    for name, values in {
        "product": [code for code in cues.codes if code not in promo_codes],
        "promo_code": promo_codes,
        "country": cues.countries,
        "channel": cues.among(CHANNELS),
    }.items():
        if len(set(values)) > 1:
            # Two of a kind are compared, which a breakdown does.
            options.settle("by", name)
        elif values:
            options.settle(name, values[0])


def _add_names(cues: Cues, options: Options, want: str) -> None:
    """Words that nothing explains may name a product, a code or a channel. The model says if they do."""
    if not cues.phrases or options.has("problem") or want not in (*_COUNTED, *_OF_STOCK):
        return
    is_one = want in _COUNTED and len(cues.phrases) == 1 and not cues.has("best", "worst", "each")
    if len(cues.capitalised) > 1 and cues.has("compare") and want in _COUNTED:
        options.settle("by", "product")
    elif is_one and cues.has("code") and not options.has("promo_code"):
        _offer(cues, options, "promo_code", cues.phrases)
    elif is_one and cues.has("channel") and not options.has("channel"):
        _offer(cues, options, "channel", cues.phrases)
    elif not options.has("product"):
        _offer(cues, options, "product", cues.phrases)


def _offer(cues: Cues, options: Options, name: str, phrases: list[str]) -> None:
    """A name can have common words inside it, so the phrases are also offered as one."""
    words = [word for phrase in phrases for word in phrase.split() if word[0].isalpha()]
    offered = [each for each in (*phrases, " ".join(phrases), *words) if len(each) <= MOST_CHARACTERS]
    options.choices[name] = [*list(dict.fromkeys(offered))[:_MOST_OFFERED], ""]
    if cues.language != "en" and name in ("product", "text"):
        options.choices["in_english" if name == "product" else "text_in_english"] = None


def _add_breakdown(cues: Cues, options: Options, want: str) -> None:
    is_ranked = cues.has("best", "worst", "largest")
    groups = [*cues.among(get_args(By)), *["promo_code"] * cues.has("code")]
    # "Which country buys most after Canada" is a ranking, and "the channel web" a filter.
    for name in ("country", "channel") if is_ranked and not cues.has("product", "category") else ():
        if name in groups:
            options.settled.pop(name, None)
    groups = [name for name in groups if not options.has(name)]
    if (
        "product" in groups
        and not (is_ranked or cues.has("each"))
        and (want == "orders" or cues.has("how_many") or cues.phrases)
    ):
        # "How many products did we sell" is no breakdown.
        groups.remove("product")
    if groups:
        # In "which category of goods", the goods are not the grouping.
        options.settle(
            "by", min(groups, key=lambda name: (name not in ("weekday", "hour"), name == "product"))
        )
    is_of_orders = cues.has("orders") and (cues.has("largest") or _count(cues))
    if is_ranked and want != "same" and not (is_of_orders or cues.has("compare") or cues.dates.ranges[1:]):
        options.settle("by", "product")
    if cues.has("previous_year"):
        options.settle("compare", "previous_year")
    elif cues.has("compare") and not options.has("by"):
        options.settle("compare", "previous_period")


def _add_sort(cues: Cues, options: Options, want: str) -> None:
    by_size, by_time = ("worst", "best", "largest"), ("newest", "oldest")
    if options.has("by"):
        sort = cues.first(by_size)
    elif want in ("stock", "price"):
        # The best seller's, or that of the latest order's goods.
        sort = None if options.has("product") else cues.first(by_time * cues.has("orders") + by_size)
    elif want in STOCK_LISTS or cues.dates.ranges[1:] or (want in FIGURES and not cues.has("orders")):
        sort = None
    else:
        sort = cues.first(by_time + by_size)
    options.settle("sort", "best" if sort == "largest" else sort)
    is_a_list = sort or want in STOCK_LISTS
    options.settle("limit", _count(cues) if is_a_list and want not in ("stock", "price") else None)


def _count(cues: Cues) -> int | None:
    counts = [int(number) for number in (*cues.numbers, *cues.spelled_numbers) if len(number) <= 2]
    return min(counts[0], MOST_ROWS) if counts and counts[0] else None


def _add_suggestions(question: str, options: Options, wants: list[str]) -> None:
    """Words that no cue explains may mean what they mean in the examples most like the question."""
    examples = nearest_examples(question, wants, _LEAST_LIKENESS_TO_SUGGEST)
    for name in ("problem", "status", "by", "sort"):
        values = [example.plan[name] for example in examples if name in example.plan]
        if values and not options.has(name):
            options.choices[name] = list(dict.fromkeys(values))
            options.optional.add(name)
