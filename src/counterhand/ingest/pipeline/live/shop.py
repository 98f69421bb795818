"""One live shop as a source: its mirror is brought up to date, and then imported like a file."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from counterhand.core.buyers import BuyerKey
from counterhand.core.errors import BadValueError, CounterhandError, NoOrdersYetError
from counterhand.core.notices import Notice
from counterhand.core.parallel import batched
from counterhand.core.periods import utc_now
from counterhand.core.text import comma_list, with_article
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.fetch.client import RetryLaterError
from counterhand.ingest.fetch.shop_api import Bookmark, ShopFacts, ShopPage
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.adding import PartAdder, renew_live_import
from counterhand.ingest.history.products import keep_products
from counterhand.ingest.history.store import History
from counterhand.ingest.live_api import ShopApi
from counterhand.ingest.orders.erasure import Forgotten
from counterhand.ingest.orders.masking import masked_product
from counterhand.ingest.orders.model import Coverage, OrderedProduct
from counterhand.ingest.orders.records import Part, ProductList
from counterhand.ingest.pipeline.live.masked_pages import masked_page
from counterhand.ingest.pipeline.live.mirror import Mirror
from counterhand.ingest.pipeline.live.reading import MirrorReader, is_due
from counterhand.ingest.pipeline.source import Download, LiveChanges, LiveOrders, Source
from counterhand.settings.loading import Settings


def only_recent_orders(days: int) -> Notice:
    return Notice("only_recent_orders", "add_export", count=days)


@contextmanager
def expecting_records(address: str) -> Iterator[None]:
    """Explain an answer of the wrong shape without quoting it, since it may name a customer."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        raise CounterhandError(
            f"{address} gave an answer that is not as its platform's API gives them ({type(error).__name__})."
        ) from None


class LiveShop:
    def __init__(
        self,
        platform: str,
        address: str,
        api: ShopApi,
        mirror: Mirror,
        reader: MirrorReader,
        customers: BuyerKey,
        settings: Settings,
    ) -> None:
        self._address, self._api, self._mirror, self._reader = address, api, mirror, reader
        self._customers, self._settings = customers, settings
        self._platform = str(platform)
        self._has_products = self._has_new_facts = False
        self._failure: CounterhandError | None = None

    def products(self) -> Download:
        with self._reading():
            facts = self._facts()
            if facts.products_problem:
                raise CounterhandError(facts.products_problem)
            self._read_products(facts)
        state = self._mirror.state.products
        digest = f"{state.revision} {facts.model_dump_json()}"
        # Other facts, such as a category's name, may change any product.
        series = hashlib.sha256(f"{state.series} {facts.model_dump_json()}".encode()).hexdigest()
        changes = LiveChanges(Bookmark(series, state.changes), partial(self._changed_listings, facts))
        read = partial(self._listings, self._mirror.products, facts)
        return Download(self._address, state.read_at or utc_now(), digest, read, facts.currency, changes)

    def pages(self) -> list[ShopPage]:
        with self._reading():
            return self._api.store_pages(self._facts())

    def orders(self, forgotten: Forgotten) -> LiveOrders:
        notes, state = Notes(), self._mirror.state
        with self._reading():
            # A scope that was lost since the facts were read would make old orders look deleted.
            facts = self._facts(anew=self._reader.may_drop_orders)
            last_read_at = state.orders.read_at
            if facts.orders_problem:
                raise CounterhandError(facts.orders_problem)
            if not facts.products_problem:
                self._read_products(facts)
            masked = partial(
                masked_page,
                self._api,
                unreadable=state.unreadable,
                customers=self._customers,
                forgotten=forgotten,
                settings=self._settings,
                notes=notes,
            )
            self._reader.read_orders(facts, masked)
        if (
            facts.visible_days
            and last_read_at
            and utc_now() - last_read_at > timedelta(days=facts.visible_days)
        ):
            notes.about_file(
                f"The shop was not read since {last_read_at:%Y-%m-%d}. Add that time from an export."
            )
        for example in state.unreadable.values():
            notes.count("Orders that cannot be read, and so are missing or out of date", example)
        read_at = state.orders.read_at or utc_now()
        # The daily check counts as a change, because parcels become stuck with nothing changing.
        digest = (
            f"{state.orders.revision} {state.products.revision} {state.orders.checked_at} {state.unreadable}"
        )
        return LiveOrders(read_at, digest, partial(self._add_orders, facts, read_at, notes))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        state = self._mirror.state
        if self._failure:
            raise self._failure
        if state.not_before > time.time():
            raise RetryLaterError(self._address, state.not_before)
        try:
            with expecting_records(self._address):
                yield
        except RetryLaterError as error:
            state.not_before = error.until
            self._mirror.save()
            raise
        except sqlite3.OperationalError as error:
            raise CounterhandError(f"The copy of the shop cannot be written: {error}.") from None
        except sqlite3.DatabaseError:
            self._mirror.discard()
            self._failure = CounterhandError("The copy of the shop was damaged. The next sync reads it anew.")
            raise self._failure from None
        except CounterhandError as error:
            if any(each.unfinished and each.unfinished.position for each in (state.products, state.orders)):
                raise CounterhandError(
                    f"{error} What was read is kept, and the next sync goes on from there."
                ) from None
            raise

    def _facts(self, *, anew: bool = False) -> ShopFacts:
        state = self._mirror.state
        facts = state.facts
        if (
            not facts
            or (anew and not self._has_new_facts)
            or is_due(state.facts_at)
            or facts.products_problem
            or facts.orders_problem
        ):
            state.facts, state.facts_at = (facts := self._api.facts()), utc_now()
            self._has_new_facts = True
            self._mirror.save()
        return facts

    def _read_products(self, facts: ShopFacts) -> None:
        """Orders need the products too, for costs and stock. They are read once for both."""
        if not self._has_products:
            self._reader.read_products(facts)
            self._has_products = True

    def _changed_listings(
        self, facts: ShopFacts, after: int, context: ImportContext
    ) -> tuple[str, list[Listing]] | None:
        changed = self._mirror.changed_products(after)
        records = [record for record in changed.values() if record and not self._api.is_group(record)]
        return self._listings(lambda: records, facts, context) if len(records) == len(changed) else None

    def _listings(
        self, records: Callable[[], Iterable[JsonObject]], facts: ShopFacts, context: ImportContext
    ) -> tuple[str, list[Listing]]:
        context.notes.unit = "product"
        context = replace(context, shop_url=context.shop_url or facts.url)
        return self._api.name, self._api.listings(records(), facts, context)

    def _add_orders(
        self,
        facts: ShopFacts,
        read_at: datetime,
        notes: Notes,
        history: History,
        source: Source,
        context: ImportContext,
    ) -> str:
        api, address = self._api, self._address
        others = [part for _, part in history.parts_of().values()]
        part = Part(
            api.name,
            Coverage(read_at, api.columns),
            uses_listed_costs=api.uses_listed_costs,
            is_shops_own=True,
            shop=address,
            visible_days=facts.visible_days,
            bookmark=self._mirror.state.orders.bookmark,
            key_fingerprint=self._customers.fingerprint,
        )
        added, after = renew_live_import(history, part, source.outlet, self._platform)
        added.is_added |= source.adds
        adder = PartAdder(history, added, part, address, self._settings.shop.zone, context.notes)
        for changes in batched(self._mirror.orders(after)):
            adder.add_live(changes)
        adder.finish()
        if not history.count_copies():
            raise NoOrdersYetError(address)
        if not facts.products_problem:
            products = self._mirror.ordered_products(self._ordered_products)
            listed = ProductList(products, facts.currency, read_at, frozenset(("stock", "cost")))
            keep_products(history, added, listed, context.notes, is_for_any_line=api.uses_listed_costs)
        warnings = [*notes.render(), *api.warnings(facts), facts.products_problem]
        if facts.visible_days and all(other.shop for other in others):
            warnings.append(only_recent_orders(facts.visible_days))
        if others and all(other.shop != address for other in others):
            formats = comma_list(dict.fromkeys(with_article(other.format) for other in others))
            warnings.append(Notice("earlier_orders_kept", "remove_others", formats=formats))
        for warning in filter(None, warnings):
            context.notes.about_file(warning)
        return api.name

    def _ordered_products(self, record: JsonObject) -> list[OrderedProduct]:
        try:
            return list(map(masked_product, self._api.ordered_products(record)))
        except (BadValueError, ArithmeticError):
            # The import of products reports it.
            return []
