"""Masking a page of a live shop's orders in memory, so that nothing of it reaches the disk unmasked."""

from collections.abc import Sequence
from contextlib import closing

from counterhand.core.buyers import BuyerKey
from counterhand.core.errors import BadValueError
from counterhand.core.parallel import Workers
from counterhand.core.periods import utc_now
from counterhand.core.text import quoted
from counterhand.ingest.fetch.shop_api import RemoteOrder
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id
from counterhand.ingest.live_api import ShopApi
from counterhand.ingest.orders.erasure import Forgotten
from counterhand.ingest.orders.masked_orders import MaskedOrders
from counterhand.ingest.orders.model import Order
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.model import order_id


def masked_page(
    api: ShopApi,
    records: Sequence[JsonObject],
    customers: BuyerKey,
    forgotten: Forgotten,
    settings: Settings,
    notes: Notes,
    unreadable: dict[str, str],
) -> list[tuple[RemoteOrder, Order | None]]:
    """None stands for a draft. One that cannot be read goes in `unreadable`."""
    staged: dict[str, RemoteOrder] = {}
    with closing(Staging(in_memory=True)) as staging, closing(Workers()) as workers:
        for record in records:
            remote = api.identify(record)
            key = number = _number_of(remote)
            if key in staged or is_destroyed_id(key):
                key = f"{number} ({remote.id})"
            try:
                api.stage(record, key, staging)
                staged[key] = remote
                unreadable.pop(remote.id, None)
            except BadValueError as error:
                unreadable[remote.id] = f"order {quoted(number)} ({error})"
        context = ImportContext(decimal_mark="point", notes=notes)
        names = {"orders.payment_word": "Financial Status"}
        info = SourceInfo(
            api.name, api.name, "", utc_now(), context, "", records_refunds=True, column_names=names
        )
        batches = MaskedOrders(staging, info, settings, customers, forgotten).batches(workers)
        orders = {stored.key: stored.order() for batch in batches for stored in batch}
    for key, order in orders.items():
        order.id, order.platform_id = _number_of(staged[key]), staged[key].id.rpartition("/")[2]
    return [(remote, orders.get(key)) for key, remote in staged.items()]


def _number_of(remote: RemoteOrder) -> str:
    return order_id(as_id(remote.number))[:60].strip() or remote.id
