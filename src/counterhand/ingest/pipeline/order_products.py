"""Giving the orders their stock and costs, from any platform's products and whichever comes first."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import DecodeError, Struct
from msgspec.json import decode, encode

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.periods import utc_now
from counterhand.core.private_files import write_private
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.file import history_path
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.products import keep_products
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.masking import masked_product
from counterhand.ingest.orders.records import ProductList
from counterhand.ingest.pipeline.listed_products import ordered_products
from counterhand.ingest.pipeline.order_history import changing_orders, has_orders
from counterhand.settings.loading import Settings

if TYPE_CHECKING:
    from counterhand.ingest.pipeline.product_sources import SourceProducts

MAX_VARIANTS = 200_000


class Catalog(Struct):
    outlet: str
    listed: ProductList


def catalog_of(read: "SourceProducts", currency: str) -> Catalog | None:
    """Return None for one that is past the limit."""
    # An import of orders from a database needs no platform's reader, and they take a while to load.
    from counterhand.ingest.pipeline.platforms import format_named, outlet_of

    names_variants = format_named(read.format).names_variants
    products = list(islice(ordered_products(read.listings, names_variants=names_variants), MAX_VARIANTS + 1))
    if len(products) > MAX_VARIANTS:
        read.context.notes.about_file(f"Past {MAX_VARIANTS:,} variants, the orders get no stock or costs.")
        return None
    columns = frozenset(
        name for name in ("stock", "cost") if any(getattr(each, name) is not None for each in products)
    )
    return Catalog(outlet_of(read.format), ProductList(products, currency, read.data_as_of, columns))


def give_to_orders(home: Path, settings: Settings, catalog: Catalog, notes: Notes) -> bool:
    """Return whether there are orders that now have it. It is published by now, so a failure is a warning."""
    try:
        history_path(home).parent.mkdir(mode=0o700, exist_ok=True)
        write_private(_waiting(home), encode(catalog))
        if has_orders(home):
            with changing_orders(home, settings) as change:
                take_waiting_catalog(home, change.history)
                change.publish(change.build())
            forget_waiting_catalog(home)
            return True
    except (CounterhandError, OSError) as error:
        notes.about_file(Notice("orders_lack_products", text=str(error)))
    return False


def take_waiting_catalog(home: Path, history: History) -> None:
    """Put the products that were imported before any orders into the history."""
    try:
        catalog = decode(_waiting(home).read_bytes(), type=Catalog)
    except (FileNotFoundError, DecodeError):
        return
    contents = history.contents
    kept = contents.catalog = contents.catalog or Import(0, utc_now(), "", contents.step, contents.step)
    kept.outlet, catalog.listed.products = catalog.outlet, list(map(masked_product, catalog.listed.products))
    keep_products(history, kept, catalog.listed, Notes(), is_for_any_line=True)


def forget_waiting_catalog(home: Path) -> None:
    _waiting(home).unlink(missing_ok=True)


def _waiting(home: Path) -> Path:
    return history_path(home).with_name("products.json")
