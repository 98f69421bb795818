"""A shopkeeper's words for what the tools and the pipeline call by their own names."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from counterhand.core.notices import Notice, NoticeFormatter, worded
from counterhand.locales import FALLBACK, language_file
from counterhand.owner.console.formats import day
from counterhand.owner.pages.tables import Cell

# Each screen's name, in the menu's order.
SCREENS = {
    "home": "Home",
    "sales": "Sales",
    "orders": "Orders",
    "problems": "Problems",
    "customers": "Customers",
    "stock": "Stock",
    "storefront": "Storefront",
    "ask": "Ask",
    "setup": "Set up",
    "settings": "Settings",
    "health": "Health",
}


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


def plainly(message: str) -> str:
    return worded(
        message, "console", formatter=NoticeFormatter(day=lambda text: day(date.fromisoformat(text)))
    )


def without_heading_marks(markdown: str) -> str:
    return re.sub(r"(?m)^#{1,6} +", "", markdown)


def about_age(warnings: Iterable[str]) -> list[str]:
    """Return the warnings that newer data would end."""
    return [each for each in warnings if isinstance(each, Notice) and each.remedy == "import_newer"]


def names_rows(warnings: Iterable[str]) -> bool:
    return any(isinstance(each, Notice) and each.code == "about_rows" for each in warnings)


def label(kind: str, name: str) -> str:
    """Return the label of a figure, or of a dimension as a `column` or with `by`."""
    return str(language_file(FALLBACK)["labels"][kind][name])
