"""The sources configured in the settings, and detecting whether one has changed."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pydantic import SecretStr

from counterhand import __version__
from counterhand.core.errors import CounterhandError
from counterhand.core.shop_platform import platform_named
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.sources.database.mapping import builtin_mapping_names
from counterhand.ingest.sources.database.reader import is_database, is_url
from counterhand.settings.loading import Settings
from counterhand.snapshots.checksums import file_stats


class ConfiguredSources:
    """Each method raises `CounterhandError` for a relative path that does not exist."""

    def __init__(self, home: Path, settings: Settings) -> None:
        self._home, self._settings, self._sources = home, settings, settings.sources

    def products(self) -> Source:
        sources = self._sources
        return replace(
            self._named(sources.products),
            columns=sources.product_columns,
            tabs=sources.product_tabs,
            inventory=[self._path(name) for name in sources.inventory],
            mapping=self._mapping(sources.products_mapping),
        )

    def orders(self) -> Source:
        sources = self._sources
        return replace(
            self._named(sources.orders),
            columns=sources.order_columns,
            tabs=sources.order_tabs,
            adds=sources.add_orders,
            outlet=sources.orders_outlet,
            mapping=self._mapping(sources.orders_mapping),
            transactions=self._path(sources.transactions) if sources.transactions else None,
            products=self._path(sources.order_products) if sources.order_products else None,
        )

    def services(self) -> Source:
        return replace(
            self._source(self._path(self._sources.services)), columns=self._sources.service_columns
        )

    def pages(self) -> Source:
        return self._named(self._sources.pages)

    def _named(self, setting: SecretStr) -> Source:
        first, *more = map(self._location, setting.get_secret_value().strip().split("\n"))
        return replace(self._source(first), more=more)

    def _source(self, location: Path | str) -> Source:
        sources = self._sources
        return Source(
            location,
            encoding=sources.encoding or None,
            decimal_mark=sources.decimal or None,
            date_order=sources.dates or None,
            is_live=True,
        )

    def _path(self, written: str) -> Path:
        path = self._home / Path(written).expanduser()
        if not path.exists() and not Path(written).expanduser().is_absolute():
            raise CounterhandError(
                f"{path} does not exist. A relative path starts in the home, and a URL with https://."
            )
        return path

    def _location(self, written: str) -> Path | str:
        written = written.strip()
        # Before a shop is linked, a file or folder of that name is what is meant.
        platform = platform_named(written)
        is_shop = platform and (
            self._settings.live_shop(platform).address or not (self._home / written).exists()
        )
        return written if is_shop or is_url(written) else self._path(written)

    def _mapping(self, written: str) -> Path | str | None:
        return (
            (written if written.lower() in builtin_mapping_names() else self._path(written))
            if written
            else None
        )


def input_hash(source: Source, settings: Settings, *, source_only: bool = False) -> str | None:
    """Hash of the import's inputs; unchanged means the import can be skipped.

    With `source_only`, it is of the files and of their chosen columns and tabs, and of no other setting.
    None for a database or for pages on the web, whose changes can be detected only by reading them.
    """
    is_remote = any(isinstance(each, str) for each in (source.location, *source.more))
    if _is_live_database(source) or (is_remote and not source.fetched):
        return None
    content = source.fetched.digest if source.fetched else source.location
    parts = (content, source.mapping, source.transactions, source.products, *source.inventory)
    paths = [str(file) for file in input_files(source)]
    used_settings = settings.model_dump(include={"shop", "catalog", "orders", "sources"})
    if settings.shoppers.order_status:
        used_settings["shoppers"] = settings.shoppers.model_dump()
    how = (source.columns, source.tabs) if source_only else (__version__, used_settings)
    return hashlib.sha256(ascii((how, parts, paths, file_stats(paths))).encode()).hexdigest()


def input_files(source: Source) -> list[Path]:
    """The files that an import reads, except a SQLite database, which can be read while it is written."""
    location = None if _is_live_database(source) else source.location
    parts = (location, *source.more, source.mapping, source.transactions, source.products, *source.inventory)
    return [file for part in parts if isinstance(part, Path) for file in _files_of(part)]


def _is_live_database(source: Source) -> bool:
    is_folder = isinstance(source.location, Path) and source.location.is_dir()
    return not source.fetched and not is_folder and is_database(source.location)


def _files_of(path: Path) -> Iterable[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]
