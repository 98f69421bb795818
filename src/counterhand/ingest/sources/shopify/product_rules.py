"""Rules that Shopify's CSV and JSON share."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from counterhand.ingest.formats.markup import plain_line
from counterhand.snapshots.catalog.model import Option

# What Shopify calls the only variant of a product that has no options.
DEFAULT_TITLE = "default title"
STATUSES = ("active", "draft", "archived", "unlisted")


def hidden_because(status: str, *, is_published: bool) -> str | None:
    if status and status != "active":
        return status if status in STATUSES else "not active"
    return None if is_published else "not published to the online store"


def options(names: Iterable[str], values: Iterable[str]) -> tuple[Option, ...]:
    return _options(tuple(names), tuple(values))


@lru_cache(maxsize=8192)  # Most products share their sizes and colours.
def _options(names: tuple[str, ...], values: tuple[str, ...]) -> tuple[Option, ...]:
    return tuple(
        Option(plain_line(name) or f"Option {number}", value)
        for number, (name, value) in enumerate(zip(names, map(plain_line, values), strict=False), 1)
        if value and value.casefold() != DEFAULT_TITLE
    )


def names_in_orders(handle: str, title: str, sku: str, values: Iterable[str]) -> tuple[str, str]:
    """Return a variant's reference, and the name that a line of an order has for it."""
    chosen = [value for value in values if value.lower() not in ("", DEFAULT_TITLE)]
    reference = sku or ":".join(filter(None, (handle, "/".join(chosen))))
    return reference, " - ".join(filter(None, (title, " / ".join(chosen))))


def product_url(shop_url: str, handle: str) -> str:
    return f"{shop_url}/products/{quote(handle, safe='')}" if shop_url else ""
