"""What every reader yields: products as the source has them, stock counts and drafts included."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.numbers import Amount
from counterhand.snapshots.catalog.model import Cart, Option

UNREADABLE = "rows that cannot be trusted"


class ListedVariant(Struct, array_like=True):
    place: int
    stock: Stock
    sku: str = ""
    options: tuple[Option, ...] = ()
    price: Amount | None = None
    sale_price: Amount | None = None
    sale_starts: datetime | None = None
    sale_ends: datetime | None = None
    url: str = ""
    image_url: str = ""
    # A former price, where the source gives it beside the current one and not as a sale.
    compare_at: Amount | None = None
    barcode: str = ""
    cart_id: str = ""
    # True where the format gives a variant no price or stock of its own, so that no row is at fault.
    is_only_named: bool = False
    # What the shop paid for one. Only the orders keep it.
    cost: Decimal | None = None


class Listing(Struct, array_like=True):
    place: int
    handle: str
    name: str = ""
    variants: list[ListedVariant] = []
    sku: str = ""
    # Distinguishes two products that have the same handle.
    source_id: str = ""
    is_handle_generated: bool = False
    brand: str = ""
    categories: list[str] = []
    keywords: list[str] = []
    description_html: str = ""
    url: str = ""
    image_url: str = ""
    price_per: str | None = None
    is_searchable: bool = True
    created_at: datetime | None = None
    # Set by a source whose variants have a `cart_id`.
    cart: Cart | None = None
    members: list["Listing"] = []
    hidden_because: str | None = None
    is_gift_card: bool = False
    # The file that `place` is in, where an import reads several.
    file_name: str = ""
