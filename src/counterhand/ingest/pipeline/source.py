"""An import's source and options, from the command line or the settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.money import currency_code
from counterhand.core.notation import DateOrder, DecimalMark
from counterhand.core.notices import Notice
from counterhand.core.progress import Progress
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.fetch.shop_api import Bookmark
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.history.store import History
from counterhand.ingest.sources.database.reader import is_database
from counterhand.settings.loading import Settings


class LiveChanges(NamedTuple):
    bookmark: Bookmark
    # Like `Download.read`, for what changed after this change. None means that all must be read.
    read_after: Callable[[int, ImportContext], tuple[str, list[Listing]] | None]


class Download(NamedTuple):
    """A web source's products, held in memory."""

    host: str
    fetched_at: datetime
    # A hash of the bytes that were downloaded.
    digest: str
    # Returns the format's name and the listings.
    read: Callable[[ImportContext], tuple[str, Sequence[Listing]]]
    # Set where the shop states its currency apart from its prices.
    currency: str = ""
    # Set for a live shop, whose changes can be read alone.
    changes: LiveChanges | None = None


class LiveOrders(NamedTuple):
    """A live shop's orders, which have been brought up to date."""

    fetched_at: datetime
    # It changes whenever they do.
    digest: str
    # Returns the format's name.
    add_to: Callable[[History, "Source", ImportContext], str]


@dataclass(frozen=True)
class Source:
    # A path, a database's URL or a web address.
    location: str | Path
    mapping: str | Path | None = None
    # Shopify's additional exports: `inventory` is for products, and the other two are for orders.
    inventory: Sequence[Path] = ()
    transactions: Path | None = None
    products: Path | None = None
    currency: str | None = None
    encoding: str | None = None
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    # The locations that sell online, in place of the setting.
    locations: Sequence[str] = ()
    # The source's other files, where it is several.
    more: Sequence[str | Path] = ()
    # For a sheet in no known format, the header of each field.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The tabs to read, where a file is a workbook.
    tabs: Sequence[str] = ()
    # Whether orders or pages are added to the earlier ones.
    adds: bool = False
    # Whether it raises `LossError`, and changes nothing, where it would drop something that is served.
    refuses_loss: bool = False
    # Where the orders were sold. Blank leaves that to their platform.
    outlet: str = ""
    # Whether its list of products gives all orders their costs.
    recosts: bool = False
    # True under `sync`. A SQLite file's data is then dated at the import, and not at its modification time.
    is_live: bool = False
    # Files in memory, in place of `location` and of `inventory`.
    uploads: Sequence[SourceFile] = ()
    inventory_uploads: Sequence[SourceFile] = ()
    # Set once a web address has been downloaded.
    download: Download | None = None
    # Set once a live shop's orders have been read.
    live_orders: LiveOrders | None = None

    @property
    def files(self) -> Sequence[Path | SourceFile]:
        return self.uploads or [Path(each) for each in (self.location, *self.more)]

    @property
    def inventory_files(self) -> Sequence[Path | SourceFile]:
        return self.inventory_uploads or self.inventory

    @property
    def fetched(self) -> Download | LiveOrders | None:
        return self.download or self.live_orders

    def is_database(self) -> bool:
        """Raises if it is one, but comes with what goes only with files."""
        if (
            self.fetched
            or self.uploads
            or not (self.mapping or any(map(is_database, (self.location, *self.more))))
        ):
            return False
        if self.more:
            raise CounterhandError("A database, a folder, a URL or a file with a mapping is imported alone.")
        if self.columns:
            raise CounterhandError(Notice("columns_with_database"))
        return True

    def context(self, settings: Settings, progress: Progress) -> ImportContext:
        shop = settings.shop
        code = self.currency or shop.currency
        return ImportContext(
            currency=code and currency_code(code),
            decimal_mark=self.decimal_mark,
            date_order=self.date_order,
            encoding=self.encoding,
            zone=shop.zone,
            shop_url=shop.url,
            locations=self.locations or settings.catalog.online_locations,
            progress=progress,
        )
