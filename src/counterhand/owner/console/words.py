"""A shopkeeper's words for what the tools and the pipeline call by their own names."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from counterhand.owner.pages.tables import Cell


class CauseWords(NamedTuple):
    title: str
    what_to_do: str


CAUSES = {
    "double_charge": CauseWords("Charged twice", "Refund the extra payment, and tell the customer."),
    "refund_not_arrived": CauseWords(
        "Refund not sent", "Check with your payment provider, and send the refund."
    ),
    "stuck_in_delivery": CauseWords(
        "Stuck in delivery", "Ask the carrier where the parcel is, and tell the customer."
    ),
    "promo_not_applied": CauseWords(
        "Code gave no discount", "If the code should have worked, refund the difference."
    ),
    "out_of_stock_cancel": CauseWords(
        "Cancelled, out of stock", "Correct the item's stock, so that it is not sold again."
    ),
    "payment_failed": CauseWords(
        "Payment failed", "The customer wanted to buy. Offer them another way to pay."
    ),
}
ORDER_STATUSES = {
    "new": Cell("Unpaid", tone="warn"),
    "paid": Cell("Paid", tone="plain"),
    "shipped": Cell("Shipped", tone="good"),
    "delivered": Cell("Delivered", tone="good"),
    "cancelled": Cell("Cancelled", tone="bad"),
    "refunded": Cell("Refunded", tone="warn"),
    "unknown": Cell("Unknown", tone="plain"),
}
STOCK_STATUSES = {
    "in_stock": Cell("In stock", tone="good"),
    "low_stock": Cell("Low on stock", tone="warn"),
    "backorder": Cell("On backorder", tone="warn"),
    "preorder": Cell("On preorder", tone="warn"),
    "unknown": Cell("Of unknown stock", tone="plain"),
    "out_of_stock": Cell("Sold out", tone="bad"),
}

_UNDER_OPTIONS = 'under "If a file is misread" when you import it'
# A sentence that names a flag or command, and what does the same here. The first that fits is used.
_CURES = {
    r"--outlet": 'If they were sold elsewhere, import them by themselves, and name the place under "Outlet".',
    r"counterhand import remove": 'If the last import was wrong, choose "Undo" in Set up.',
    r"counterhand import undo --fullest": (
        "Those can be brought back in a terminal, with: counterhand import undo --fullest"
    ),
    r"--inventory": "Drop Shopify's inventory export together with the product export.",
    r"--products\b": "Profit and stock need a connected shop or, for Shopify's orders, its product export "
    "with costs and quantities. Drop that in Set up, with the inventory export if you have several "
    "locations.",
    r"--transactions": "To see double charges and failed payments, drop Shopify's transactions export "
    "together with the orders export.",
    r"--decimal": f"Choose the decimal mark {_UNDER_OPTIONS}.",
    r"--dates": f"Choose the order of dates {_UNDER_OPTIONS}.",
    r"--encoding": "If letters look wrong, save the file as CSV UTF-8, and drop it again.",
    r"--location": f"Name the locations that sell online {_UNDER_OPTIONS}.",
    r"--currency": "Choose your currency when you import it.",
    r"^Cancelled orders count as paid": "Cancelled orders count as paid until you choose a Status column.",
    r"--column visible": 'When you import it, choose "Shown to shoppers" or "Publish every row".',
    r"--column": "Choose the missing columns when you import it.",
    r"counterhand import undo": 'To get the earlier orders back, choose "Undo" in Set up.',
    r"^The data ends before": "This range is not whole yet, so the one before is cut at the same point.",
    r"^Give `since`": "Choose other dates.",
    r"counterhand link": "Connect your shop in Set up.",
    r"counterhand init|shop\.timezone": "Check your shop's address and time zone in Set up.",
    r"counterhand sync --force": 'If that is meant, choose "Sync and accept any loss" in Health.',
    r"counterhand import (orders|products)": "Drop the export in Set up.",
    r"^With no backup": 'With no backup, drop all your exports and choose "Replace".',
}


# A gap in the data that names no flag, and what fills it.
_ADVICE = {
    "The source has no costs": "A connected shop, Shopify's product export or a sheet's own column gives "
    "them.",
    "The source has no parcel tracking": "A connected Shopify shop has it.",
}


def with_advice(warnings: Iterable[str]) -> list[str]:
    return [
        " ".join([warning, *(advice for gap, advice in _ADVICE.items() if gap in warning)])
        for warning in all_plainly(warnings)
    ]


# Words that are replaced within a sentence, which keeps the rest.
_REWORDINGS = {
    r"^Name the columns of (.+) that hold (.+?): --column.*": r"Choose the columns of \1 that hold \2.",
    r"^An import without --add replaces": '"Replace" drops',
    r"Find it with search_products.*": "Search for it in Storefront.",
}


def plainly(message: str) -> str:
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message)
    sentences = re.split(r"(?<=[.!?]) (?=[A-Z`])", message)
    return " ".join(dict.fromkeys(map(_cured, sentences)))


def all_plainly(messages: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(plainly, messages)))


def names_rows(warnings: Iterable[str]) -> bool:
    return any(re.search(r"\b[Rr]ows? \d", warning) for warning in warnings)


def about_age(warnings: Iterable[str]) -> list[str]:
    """Return the warnings that newer data would end."""
    return [warning for warning in warnings if warning.startswith(("This data is ", "The data ends at "))]


def _cured(sentence: str) -> str:
    """A sentence that also states a finding keeps that."""
    if not (cure := next((words for pattern, words in _CURES.items() if re.search(pattern, sentence)), None)):
        return sentence
    is_finding = re.match(r"Rows? \d|\S+, rows? \d|[^:]+: [\d,]+[.,]|Some times|\S+ has no column", sentence)
    return f"{sentence} {cure}" if is_finding else cure
