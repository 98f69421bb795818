"""Building the demo shop's home, through the same imports that an owner runs."""

import os
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.orders import OrdersReport, import_orders
from counterhand.ingest.pipeline.pages import import_pages
from counterhand.ingest.pipeline.products import CatalogReport, import_products
from counterhand.ingest.pipeline.services import ServicesReport, import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.demo.generate import GenerateOptions, generate, this_hour
from counterhand.owner.demo.products import goods, write_export
from counterhand.settings.loading import FILE_NAME, Settings
from counterhand.settings.shop import CatalogSettings, ShopSettings
from counterhand.settings.writing import write_settings

_HERE = Path(__file__).parent
SERVICES_FILE = _HERE / "services.json"
_MARKER = "DEMO"
_SEED, _ORDERS = 1, 3000
_SHOP = {
    "name": "NorthPeak",
    "url": "https://northpeak.example",
    "country": "US",
    "currency": "USD",
    "timezone": "America/Denver",
    "language": "en",
}


class Demo(NamedTuple):
    catalog: CatalogReport
    services: ServicesReport
    orders: OrdersReport


def demo_settings() -> Settings:
    # model_construct skips the environment, so the owner's COUNTERHAND_ variables do not affect the demo.
    # One is heeded, since it says not to download a model.
    is_off = os.environ.get("COUNTERHAND_CATALOG__SEARCH_BY_MEANING", "").lower() == "false"
    catalog = CatalogSettings.model_validate({"search_by_meaning": False if is_off else "auto"})
    return Settings.model_construct(shop=ShopSettings.model_validate(_SHOP), catalog=catalog)


def write_demo_settings(home: Path) -> None:
    (home / FILE_NAME).unlink(missing_ok=True)
    write_settings(home, _SHOP)


def publish_catalog(home: Path, restocked: Collection[str] = (), pictures: str = "") -> CatalogReport:
    with TemporaryDirectory() as scratch:
        export = Path(scratch, "wc-product-export.csv")
        write_export(export, restocked, pictures)
        return import_products(home, Source(export), demo_settings())


def build_demo(home: Path, pictures: str = "") -> Demo:
    """The sources, which have costs and stock counts, are made outside the home and removed afterwards."""
    if home.is_dir() and any(home.iterdir()) and not (home / _MARKER).exists():
        raise CounterhandError(
            f"{home} is in use, and the demo would replace what it serves. Pass an empty folder."
        )
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / _MARKER).write_text(
        "`counterhand demo` made this folder and may replace its contents.\n", "utf-8"
    )
    write_demo_settings(home)
    catalog = publish_catalog(home, pictures=pictures)
    with TemporaryDirectory() as scratch:
        options = GenerateOptions(_SEED, this_hour(), _ORDERS, is_demo=True, goods=goods())
        made = generate(Path(scratch), options)
        import_orders(home, Source(made.database, outlet="online"), demo_settings())
        orders = import_orders(home, Source(made.market, outlet="market", adds=True), demo_settings())
    import_pages(home, Source(_HERE / "pages"))
    return Demo(catalog, import_services(home, Source(SERVICES_FILE)), orders)
