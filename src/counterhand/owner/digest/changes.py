"""A change in sales, as `explain_change` gives it, in words."""

from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from counterhand.core.notices import Notice
from counterhand.core.wording import Wording


class Item(NamedTuple):
    """A line of a list."""

    text: str
    # What it is about, for a page to link to: a dimension and a group's key, "problem" and a cause, "sku" and
    # a product's, or a server's name and a search.
    kind: str = ""
    key: str = ""


def sales_in_words(figures: dict[str, Any], words: Wording) -> str:
    amount = words.money(figures["net_sales"], figures["currency"])
    return words.say("net_sales", "digest", amount=amount, orders=figures["orders"])


def change_in_words(change: dict[str, Any], words: Wording) -> tuple[list[str], list[Item]]:
    """Return sentences, and the drivers that follow them. Those that moved with the total come first."""
    money = partial(words.money, currency=change["currency"])
    signed, percent = partial(money, is_signed=True), change["change_percent"]
    before = words.say(
        "before",
        "digest",
        amount=money(change["previous"]),
        orders=change["previous_orders"],
        change=signed(change["change"]),
        percent="" if percent is None else words.percent(percent, is_signed=True),
    )
    lines = [sales_in_words(change, words), before]
    if total := Decimal(change["change"]):
        lines.append(words.say("parts", "digest", **{name: signed(x) for name, x in change["parts"].items()}))
    if change["within_usual_swings"] or not change["drivers"]:
        verdict = "change_is_usual" if change["within_usual_swings"] else "all_moved_alike"
        return [*lines, words.notice(Notice(verdict))], []
    drivers = [
        Item(
            f"{words.column(each['dimension'])}: "
            f"{words.group(each['dimension'], each['key'], each['name'])}, {signed(each['change'])}",
            each["dimension"],
            each["key"],
        )
        for each in sorted(change["drivers"], key=lambda each: Decimal(each["change"]) * total < 0)
    ]
    return [*lines, words.say("drivers", "digest")], drivers
