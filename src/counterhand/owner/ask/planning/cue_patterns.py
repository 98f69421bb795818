"""A language file's cues, and its countries, as compiled patterns."""

import re
from functools import cache

from babel import Locale

from counterhand.core.countries import country_code
from counterhand.core.text import without_accents
from counterhand.locales import FALLBACK, language_file
from counterhand.owner.ask.folding import folded

# Each of these takes its words from those after it: "sales tax" is no cue for sales.
TAKING = (
    *("exception", "no_data", "double_charge", "refund_not_arrived"),
    *("out_of_stock_cancel", "promo_not_applied"),
    *("payment_failed", "slow", "stuck_in_delivery", "unpaid", "unshipped", "shipped", "delivered"),
    *("cancelled", "stock_value", "reorder", "sold_out", "average_order", "gross_profit", "margin"),
    *("total_sales", "code", "customer_type", "returning_customers", "tax", "shipping", "carrier"),
    *("weekday", "marketplace", "largest", "previous_year", "gross_sales", "compare"),
)
# These are about the words beside something else.
_NOT_CUES = ("order_number", "from_place", "more_than")


def is_telling(word: str, language: str) -> bool:
    return any(
        pattern.fullmatch(word) for pattern in (*cue_patterns(language).values(), _date_words(language))
    )


@cache
def _date_words(language: str) -> re.Pattern[str]:
    dates = language_file(language)["dates"]
    days = [each for name in ("today", "yesterday", "before_last") for each in dates["phrases"][name]]
    units = [dates["words"][unit] for unit in ("day", "week", "month", "quarter", "year")]
    spellings = [*dates["months"], *dates["weekdays"], *units, *(each for each in days if "{" not in each)]
    return re.compile(without_accents("|".join(spellings)))


@cache
def cue_patterns(language: str) -> dict[str, re.Pattern[str]]:
    written = dict(language_file(language)["cues"])
    written["order_count"] = rf"(?:{written['how_many']})\w* ?(?:{written['orders']})"
    names = [*TAKING, *(name for name in written if name not in (*TAKING, *_NOT_CUES))]
    # Goods have English names in shops of any language.
    goods = "|".join(language_file(each)["goods"] for each in (FALLBACK, language))
    return {name: re.compile(without_accents(rf"(?<!\w)(?!{goods})(?:{written[name]})\w*")) for name in names}


@cache
def country_patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    """The longer name comes first: South Sudan, then Sudan."""
    names = {
        folded(name): code
        for each in (FALLBACK, language)
        for code, name in Locale(each).territories.items()
        if country_code(code) == code
    }
    # Russian changes the endings.
    patterns = [
        (
            names[name],
            re.sub(r"[аяиь]?$", lambda _: "[аяиыеую]?", re.escape(name), count=1).replace(r"\-", "[ -]"),
        )
        for name in sorted(names, key=len, reverse=True)
    ]
    patterns += [(code, without_accents(each)) for code, each in language_file(language)["countries"].items()]
    return [(code, re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")) for code, pattern in patterns]
