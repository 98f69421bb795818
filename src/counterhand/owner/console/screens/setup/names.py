"""Naming channels, and confirming which products of two outlets are one."""

from collections import defaultdict
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError
from counterhand.core.text import lookup_key, quoted
from counterhand.owner.console.paging import rows_of
from counterhand.owner.console.screens.job import started
from counterhand.owner.console.tasks.importing import rename
from counterhand.owner.console.view import View, see
from counterhand.snapshots.orders.model import NONE
from counterhand.snapshots.orders.naming import with_channel_named
from counterhand.snapshots.orders.same_products import likely_same
from counterhand.snapshots.orders.storage import ORDERS

_MOST_CHANNELS = 100
# The best sellers that are compared, each with all the others.
_MOST_PRODUCTS = 1000


async def overview(view: View) -> Response:
    if not view.shop.has(ORDERS):
        return see("/setup")
    channels = await rows_of(view, "sales_report", _MOST_CHANNELS, {"group_by": "channel"})
    sold = await rows_of(view, "sales_report", _MOST_PRODUCTS, {"group_by": "product", "then_by": "outlet"})
    outlets = defaultdict(set)
    for row in sold.rows:
        outlets[row["name"]].add(row["then_key"])
    return view.page(
        "names.html",
        channels={row["key"]: row for row in reversed(channels.rows) if row["key"] != NONE},
        outlets=outlets,
        names={name: name for name in sorted(outlets, key=str.casefold)},
        guesses=await run_in_threadpool(likely_same, outlets),
        own=view.shop.settings.orders,
    )


async def name_channels(view: View) -> Response:
    names = earlier = view.shop.settings.orders.channel_names
    for channel, typed in zip(view.form.getlist("channel"), view.form.getlist("name"), strict=False):
        if (name := str(typed).strip()) != channel:
            names = with_channel_named(names, str(channel), name)
    if names == earlier:
        return see("/setup/names")
    return await started(view, "Naming your channels", partial(rename, {"orders": {"channel_names": names}}))


async def join_products(view: View) -> Response:
    """The form has pairs of names. Those whose place is in `chosen` are joined."""
    pairs = list(
        zip(map(str, view.form.getlist("name")), map(str, view.form.getlist("same_as")), strict=False)
    )
    chosen = [pair for at, pair in enumerate(pairs) if str(at) in view.form.getlist("chosen")]
    if not chosen:
        raise CounterhandError("Tick the products that are the same.")
    joined = dict(view.shop.settings.orders.same_products)
    for name, same_as in chosen:
        same_as = joined.get(same_as, same_as)
        if lookup_key(name) == lookup_key(same_as):
            raise CounterhandError(f"{quoted(name)} was chosen twice. Choose two products.")
        # What was joined to this product follows it.
        joined = {each: same_as if to == name else to for each, to in joined.items()} | {name: same_as}
    return await started(
        view, "Joining your products", partial(rename, {"orders": {"same_products": joined}})
    )


async def part_products(view: View) -> Response:
    joined = dict(view.shop.settings.orders.same_products)
    joined.pop(view.sent("name"), None)
    return await started(
        view, "Parting your products", partial(rename, {"orders": {"same_products": joined}})
    )
