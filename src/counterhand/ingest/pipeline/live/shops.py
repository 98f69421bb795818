"""The linked shops of a home, opened when a source first names one."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.progress import Progress, no_progress
from counterhand.core.shop_platform import ShopPlatform, platform_named
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import ShopPage
from counterhand.ingest.history.file import customer_key, history_path
from counterhand.ingest.history.store import read_history
from counterhand.ingest.orders.erasure import Forgotten
from counterhand.ingest.pipeline.live.credentials import with_credentials
from counterhand.ingest.pipeline.live.mirror import Mirror, erase_from_mirror
from counterhand.ingest.pipeline.live.reading import MirrorReader
from counterhand.ingest.pipeline.live.shop import LiveShop
from counterhand.ingest.pipeline.platforms import LINKABLE
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings

_WAIT_FOR_OTHER_READER_SECONDS = 600


class LiveShops(ExitStack):
    """A source that names no live shop passes through unchanged. One that does is valid until exit."""

    def __init__(
        self,
        home: Path,
        settings: Settings,
        progress: Progress = no_progress,
        *,
        check_all: bool = False,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """`check_all` brings the daily check forward."""
        super().__init__()
        self._home, self._settings, self._progress = home, settings, progress
        self._check_all, self._sleep = check_all, sleep
        self._shops: dict[ShopPlatform, LiveShop] = {}

    def products(self, source: Source) -> Source:
        shop = self._named(source)
        return replace(source, download=shop.products()) if shop else source

    def pages(self, source: Source) -> list[ShopPage] | None:
        shop = self._named(source)
        return shop.pages() if shop else None

    def orders(self, source: Source) -> Source:
        if not (shop := self._named(source)):
            return source
        # A live shop may show only its recent orders, so `sync` never replaces the earlier ones.
        return replace(source, live_orders=shop.orders(self._forgotten()), adds=source.adds or source.is_live)

    def _forgotten(self) -> Forgotten:
        # The import itself says what to do about a history that is missing or damaged.
        with suppress(FileNotFoundError, CounterhandError), read_history(history_path(self._home)) as history:
            return history.contents.forgotten
        return Forgotten()

    def read_anew(self, platform: ShopPlatform) -> None:
        """Make the next reading ask for every record, as after the credentials were given more rights."""
        state = (mirror := self._open_mirror(platform)).state
        state.facts, state.not_before = None, 0
        for each in (state.products, state.orders):
            each.since = each.unfinished = None
        mirror.save()

    def _named(self, source: Source) -> LiveShop | None:
        platform = platform_named(source.location)
        # Before a shop is linked, a file or folder of that name is what is meant.
        if not platform or (
            not self._settings.live_shop(platform).address and Path(source.location).exists()
        ):
            return None
        if any(
            (
                source.more,
                source.mapping,
                source.columns,
                source.inventory,
                source.transactions,
                source.products,
            )
        ):
            raise CounterhandError(f"{platform} is read alone, with no other file, mapping or columns.")
        if platform not in self._shops:
            self._shops[platform] = self._open(platform)
        return self._shops[platform]

    def _open(self, platform: ShopPlatform) -> LiveShop:
        section = with_credentials(self._home, platform, self._settings.live_shop(platform))
        if not section.address:
            raise CounterhandError(
                Notice("not_linked", "link", title=LINKABLE[platform][0].title, platform=platform)
            )
        web = self.enter_context(WebClient(self._settings.sync, sleep=self._sleep))
        api = LINKABLE[platform][1].open_api(section, web, self._settings.shoppers.order_status)
        mirror = self._open_mirror(platform)
        reader = MirrorReader(api, web, mirror, self._progress, check_all=self._check_all)
        return LiveShop(
            platform, section.address, api, mirror, reader, customer_key(self._home), self._settings
        )

    def _open_mirror(self, platform: ShopPlatform) -> Mirror:
        identity = f"{self._settings.live_shop(platform).address} {customer_key(self._home).fingerprint}"
        if platform == "shopify" and self._settings.shoppers.order_status:
            identity += " with tracking numbers"
        (folder := self._home / "sync").mkdir(mode=0o700, exist_ok=True)
        self.enter_context(_mirror_lock(path := folder / f"{platform}.sqlite"))
        return self.enter_context(closing(Mirror(path, identity)))


def remove_mirror(home: Path, platform: ShopPlatform) -> None:
    if (path := home / "sync" / f"{platform}.sqlite").exists():
        with _mirror_lock(path):
            for file in path.parent.glob(f"{path.name}*"):
                file.unlink()


def erase_from_mirrors(home: Path, forgotten: Forgotten) -> None:
    for path in home.glob("sync/*.sqlite"):
        with _mirror_lock(path):
            erase_from_mirror(path, forgotten)


@contextmanager
def _mirror_lock(mirror: Path) -> Iterator[None]:
    lock = FileLock(mirror.with_suffix(".lock"), _WAIT_FOR_OTHER_READER_SECONDS, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise CounterhandError(f"Another command is still reading the shop in {mirror.parents[1]}.") from None
    try:
        yield
    finally:
        lock.release()
