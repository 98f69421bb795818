"""Bringing a mirror up to date: all of a list at first, then what changed, and once a day a check of all."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from counterhand.core.periods import utc_now
from counterhand.core.progress import Progress
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import Page, RemoteOrder, ShopFacts
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.live_api import ShopApi
from counterhand.ingest.orders.model import Order
from counterhand.ingest.pipeline.live.mirror import ListState, Mirror, Reading

# A shop's search can show a change a little after the time that it gives it.
OVERLAP = timedelta(minutes=5)
DAY = timedelta(days=1)

Masking = Callable[[Sequence[JsonObject]], list[tuple[RemoteOrder, Order | None]]]


def is_due(last: datetime | None) -> bool:
    """A time in the future is due as well, since the clock was then set back."""
    return last is None or abs(utc_now() - last) >= DAY


class MirrorReader:
    def __init__(
        self, api: ShopApi, web: WebClient, mirror: Mirror, progress: Progress, *, check_all: bool
    ) -> None:
        self._api, self._web, self._mirror = api, web, mirror
        self._progress, self._check_all = progress, check_all

    @property
    def may_drop_orders(self) -> bool:
        """Whether the next reading of orders lists them all, and takes those that it misses as deleted."""
        state = self._mirror.state.orders
        return (
            not state.since
            or self._is_check_due(state)
            or bool(state.unfinished and state.unfinished.kind != "changes")
        )

    def read_products(self, facts: ShopFacts) -> None:
        api, mirror, state = self._api, self._mirror, self._mirror.state.products

        def read_all(reading: Reading) -> None:
            for page in self._saving(api.product_pages(reading.position, facts), reading, "products"):
                mirror.put_products({str(record["id"]): record for record in page.records})
            mirror.drop_unseen_products()
            self._finish(state, reading)

        if reading := _resumable(state):
            read_all(reading)
        if state.since and not self._is_check_due(state):
            reading = _new_reading("changes")
            if (changed := api.changed_products(state.since, facts)) is not None:
                mirror.put_products(changed)
                self._finish(state, reading)
                return
        read_all(_start(state, "all"))

    def read_orders(self, facts: ShopFacts, masked: Masking) -> None:
        state = self._mirror.state.orders
        if reading := _resumable(state):
            self._read_orders(reading, facts, masked)
        kind: Literal["all", "changes", "versions"] = (
            "all" if not state.since else "versions" if self._is_check_due(state) else "changes"
        )
        self._read_orders(_start(state, kind), facts, masked)

    def _read_orders(self, reading: Reading, facts: ShopFacts, masked: Masking) -> None:
        api, mirror, state = self._api, self._mirror, self._mirror.state.orders
        if reading.kind != "changes" and not reading.position:
            mirror.state.unreadable.clear()
        if reading.kind == "versions":
            pages = api.version_pages(reading.position)
        else:
            pages = api.order_pages(
                state.since if reading.kind == "changes" else None, reading.position, facts
            )
        for page in self._saving(pages, reading, "orders"):
            outdated = mirror.outdated(map(api.identify, page.records))
            records = api.orders_with(outdated, facts) if reading.kind == "versions" else page.records
            for remote, order in masked(records) if records else ():
                mirror.put_order(remote, order)
        if reading.kind != "changes":
            # A day's margin, since the edge of what is shown moves during the reading.
            days = facts.visible_days
            mirror.drop_unseen_orders(utc_now() - timedelta(days=days) + DAY if days else None)
        self._finish(state, reading)

    def _is_check_due(self, state: ListState) -> bool:
        return self._check_all or is_due(state.checked_at)

    def _saving(
        self, pages: Iterable[Page], reading: Reading, table: Literal["products", "orders"]
    ) -> Iterable[Page]:
        """Save each page, with the place after it, once the caller has put it in the mirror."""
        done = 0
        for page in pages:
            reading.shop_time = reading.shop_time or self._shop_time(reading)
            yield page
            reading.position, reading.advanced_at = page.position, utc_now()
            self._mirror.save()
            done += len(page.records)
            self._progress(table.capitalize(), done, 0)

    def _shop_time(self, reading: Reading) -> datetime:
        return reading.started_at + self._web.clock_difference

    def _finish(self, state: ListState, reading: Reading) -> None:
        state.since = (reading.shop_time or self._shop_time(reading)) - OVERLAP
        state.read_at, state.unfinished = reading.started_at, None
        if reading.kind != "changes":
            state.checked_at = reading.started_at
            self._mirror.start_series("products" if state is self._mirror.state.products else "orders")
        self._mirror.save()


def _resumable(state: ListState) -> Reading | None:
    """A reading that has not advanced for a day starts again, in case the shop no longer knows its place."""
    reading = state.unfinished
    return reading if reading and reading.position and not is_due(reading.advanced_at) else None


def _new_reading(kind: Literal["all", "changes", "versions"]) -> Reading:
    now = utc_now().replace(microsecond=0)
    return Reading(kind=kind, started_at=now, advanced_at=now)


def _start(state: ListState, kind: Literal["all", "changes", "versions"]) -> Reading:
    state.readings += 1
    state.unfinished = _new_reading(kind)
    return state.unfinished
