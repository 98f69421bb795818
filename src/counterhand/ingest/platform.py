"""A platform's descriptor. Its folder in `sources/` exports one, and `pipeline/platforms.py` lists them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.orders.staging import OrderReader

if TYPE_CHECKING:
    # An HTTP client takes as long to load as a small import does to run, so descriptors load theirs late.
    import httpx2

    from counterhand.ingest.fetch.client import WebClient
    from counterhand.ingest.live_api import ShopApi

# What a file holds. A table is tried against the formats in this order.
Role = Literal["orders", "transactions", "payouts", "products", "inventory"]
# Reads products that are in memory, and returns the name of their format beside them.
ProductReader = Callable[[ImportContext], tuple[str, Sequence[Listing]]]
# One platform's tables among those of an import, oldest first.
Tables = Mapping[Role, Sequence[tuple[SourceFile, Table]]]


@dataclass(frozen=True)
class Format:
    name: str
    role: Role = "products"
    # For a table: whether it is in this format, and how its products are read.
    recognises: Callable[[Table], bool] = lambda _: False
    read: Callable[[Table, ImportContext], Sequence[Listing]] | None = None
    # Whether its products get their links from `shop.url`.
    links_by_shop_url: bool = False
    # Whether it has the stock of each location.
    has_locations: bool = False
    # Gives its products their stock from the platform's inventory exports.
    apply_inventory: Callable[[Sequence[SourceFile], list[Listing], ImportContext], None] | None = None
    # False where the platform's orders name only the product, and not its variant.
    names_variants: bool = True
    # What to say if some stock is unknown, and why it gives no cart links, if there is a way to get them.
    stock_advice: str = ""
    cart_advice: str = ""


@dataclass(frozen=True)
class Linking:
    """How a live shop is linked. Its settings are the section that has the platform's name."""

    # It takes that section, a client, and whether tracking numbers are wanted.
    open_api: Callable[[Any, "WebClient", bool], "ShopApi"]
    address_example: str
    # Where an owner gets credentials that can only read.
    steps: Sequence[str]
    # The names of the settings that hold the key and the secret, and what the platform calls them.
    secrets: Mapping[str, str]
    # Whether what was given as the key is a token, which needs no secret.
    is_token: Callable[[str], bool] = lambda _: False

    def credentials(self, key: str, ask_for_secret: Callable[[], str]) -> dict[str, str]:
        if self.is_token(key):
            return {"token": key}
        return dict(zip(self.secrets, (key, ask_for_secret()), strict=True))


@dataclass(frozen=True, eq=False)
class Platform:
    title: str
    # Where an owner finds its exports.
    exports: str
    formats: Sequence[Format]
    # Each yields one part of the history. The last argument says whether there are earlier orders.
    order_readers: Callable[[Tables, ImportContext, bool], Iterator[OrderReader]] | None = None
    # These three return None for what is not this platform's: a file of XML or JSON lines, which its start
    # shows; a JSON file's name and content; an address.
    file_reader: Callable[[SourceFile], ProductReader | None] = lambda _file: None
    json_reader: Callable[[str, Any], ProductReader | None] = lambda _name, _document: None
    web_reader: Callable[["httpx2.URL", "WebClient"], ProductReader | None] = lambda _url, _web: None
    linking: Linking | None = None
