"""A listed variant's prices and stock, as they are published."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from counterhand.core.errors import CounterhandError
from counterhand.core.money import currency_code, round_to_currency
from counterhand.core.notices import Notice
from counterhand.ingest.catalog.listing import ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import stock_status
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import Amount
from counterhand.snapshots.catalog.model import Offer, Sale, StockStatus


def choose_currency(file_name: str, listings: Iterable[Listing], context: ImportContext) -> str | None:
    """Prefer the currency stated in the file, since its amounts would be wrong in any other.

    None means that every listing is hidden.
    """
    given, stated, unstated, has_shown = context.currency, Counter[str](), 0, False
    for listing in listings:
        has_shown |= not listing.hidden_because
        for variant in listing.variants:
            if variant.price and not variant.price.currency:
                unstated += 1
            elif variant.price and variant.price.currency and not listing.hidden_because:
                stated[variant.price.currency] += 1
    if not has_shown:
        return None
    if not stated and not given:
        raise CounterhandError(Notice("no_currency", "set_currency", name=file_name, what="its prices are"))
    if not stated or given in stated:
        return given
    currency, count = min(stated.items(), key=lambda item: (-item[1], item[0]))
    if given and unstated > count:
        return given
    if given:
        context.notes.about_file(f"{file_name} states its prices in {currency}, so {given} is not used.")
    return currency_code(currency)


def offer_of(listed: ListedVariant, currency: str, low_stock_threshold: int, notes: Notes) -> Offer | None:
    """Return the variant's offer, or None if the variant is left out."""
    for amount in (listed.price, listed.sale_price):
        if amount and amount.currency not in (None, currency):
            notes.about_row(
                listed.place, f"left out, because the price is not in {currency}", amount.currency
            )
            return None
    price = _rounded(listed.price, currency, listed.place, notes) if listed.price else None
    sale_price = _rounded(listed.sale_price, currency, listed.place, notes) if listed.sale_price else None
    compare_at, sale = _former_price(listed, price, currency), None
    if sale_price is not None and price is not None and sale_price >= price:
        if sale_price > price:
            notes.about_row(listed.place, "the sale price is above the regular price and is not used")
    elif sale_price is not None and (listed.sale_starts or listed.sale_ends):
        sale = Sale(sale_price, listed.sale_starts, listed.sale_ends)
    elif sale_price is not None:
        price, compare_at = sale_price, compare_at or price
    if price is None and not listed.is_only_named:
        notes.about_row(listed.place, "published without a price")
    elif price == 0:
        notes.about_row(listed.place, "published with a price of 0")
    status = stock_status(listed.stock, low_stock_threshold)
    if status is StockStatus.UNKNOWN and not listed.is_only_named:
        notes.about_row(listed.place, "the status is unknown, because no quantity or availability is given")
    return Offer(status, price, compare_at, sale)


def _rounded(amount: Amount, currency: str, place: int, notes: Notes) -> Decimal:
    value = round_to_currency(amount.value, currency)
    if value != amount.value:
        notes.about_row(place, f"the price is rounded to the digits of {currency}", f"{amount.value:f}")
    return value


def _former_price(listed: ListedVariant, price: Decimal | None, currency: str) -> Decimal | None:
    """Shops leave old and zero values in this field, so only one above the price is published."""
    if not listed.compare_at or price is None or listed.compare_at.currency not in (None, currency):
        return None
    former = round_to_currency(listed.compare_at.value, currency)
    return former if former > price else None
