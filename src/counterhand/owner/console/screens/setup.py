"""Set up: connecting a live shop, the shop's details, and following a job."""

from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.shop_platform import platform_named
from counterhand.ingest.pipeline.order_history import can_undo
from counterhand.ingest.pipeline.platforms import LINKABLE, PLATFORMS, titles_with
from counterhand.owner.console import tasks
from counterhand.owner.console.access import MAX_UPLOAD_BYTES
from counterhand.owner.console.screens.shop_details import details, save_details
from counterhand.owner.console.view import View, see
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.orders.storage import ORDERS


async def start(view: View) -> Response:
    shop = view.shop
    return see(
        "/job"
        if shop.jobs.running
        else "/sales"
        if shop.has(ORDERS)
        else "/storefront"
        if shop.has(CATALOG)
        else "/setup"
    )


async def overview(view: View, problem: str = "") -> Response:
    shop = view.shop
    return view.page(
        "setup.html",
        400 if problem else 200,
        problem=problem,
        is_empty=not (shop.has(ORDERS) or shop.has(CATALOG)),
        max_bytes=MAX_UPLOAD_BYTES,
        details=details(view),
        platforms=sorted(PLATFORMS, key=lambda each: (not each.linking, each.title)),
        titles=titles_with("products"),
        linkable=[(name, *each, shop.settings.live_shop(name).address) for name, each in LINKABLE.items()],
        can_undo=await run_in_threadpool(can_undo, shop.home),
        pending=shop.pending,
        latest=shop.jobs.latest,
    )


async def save(view: View) -> Response:
    try:
        save_details(view)
    except CounterhandError as error:
        return await overview(view, explain(error))
    return see("/setup", saved=1)


async def link(view: View) -> Response:
    if not (platform := platform_named(view.sent("platform"))) or not view.sent("key"):
        return await overview(view, "Fill in your shop's address and its credentials.")
    secrets = LINKABLE[platform][1].credentials(view.sent("key"), lambda: view.sent("secret"))
    task = partial(tasks.link_and_sync, platform, view.sent("address"), secrets)
    view.shop.jobs.start("Connecting your shop", "setup", task)
    return see("/job")


async def undo(view: View) -> Response:
    view.shop.jobs.start("Going back to the earlier orders", "setup", tasks.undo_orders)
    return see("/job")


async def job(view: View) -> Response:
    if not (latest := view.shop.jobs.latest):
        return see("/")
    view.screen = latest.screen
    has = {"orders": view.shop.has(ORDERS), "products": view.shop.has(CATALOG)}
    return view.page("job.html", job=None, latest=latest, has=has, pending=view.shop.pending)


async def cancel(view: View) -> Response:
    view.shop.jobs.cancel()
    return see("/job")
