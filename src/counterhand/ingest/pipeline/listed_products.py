"""A catalog's listings as the orders need them: each variant with its stock and cost."""

from collections.abc import Iterable, Iterator

from counterhand.ingest.catalog.listing import UNREADABLE, Listing
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.orders.model import OrderedProduct

# A product that is hidden for another reason may still be sold, such as at a counter.
_NOT_FOR_SALE = ("draft", "archived", "not active")


def ordered_products(listings: Iterable[Listing], *, names_variants: bool) -> Iterator[OrderedProduct]:
    """Each is named as a line of an order would name it: "Product - Size / Colour"."""
    number = 0
    for listing in listings:
        if not (title := plain_line(listing.name)) or listing.hidden_because == UNREADABLE:
            continue
        category = next(filter(None, listing.categories), "").rpartition(" > ")[2]
        for variant in (each for each in listing.variants if not each.is_only_named):
            values = [option.value for option in variant.options if option.value and names_variants]
            yield OrderedProduct(
                variant.sku or ":".join(filter(None, (listing.handle, "/".join(values)))),
                " - ".join(filter(None, (title, " / ".join(values)))),
                plain_line(category),
                price=variant.price.value if variant.price else None,
                stock=variant.stock.quantity if variant.stock.is_tracked else None,
                is_active=listing.hidden_because not in _NOT_FOR_SALE,
                cost=variant.cost,
                group_name=title,
                listed_id=str(number := number + 1),
                brand=plain_line(listing.brand),
                is_gift_card=listing.is_gift_card,
            )
