"""Set up: connecting a live shop, the shop's details, and following a job."""

from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.order_history import can_undo
from counterhand.owner.console import tasks
from counterhand.owner.console.access import MAX_UPLOAD_BYTES
from counterhand.owner.console.screens.shop_details import details, save_details
from counterhand.owner.console.view import View, see
from counterhand.settings.live_shops import CREDENTIAL_STEPS, Platform, is_shopify_token, platform_named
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
        steps=CREDENTIAL_STEPS,
        linked={"shopify": shop.settings.shopify.address, "woocommerce": shop.settings.woocommerce.address},
        can_undo=await run_in_threadpool(can_undo, shop.home),
        pending=shop.pending,
        latest=shop.jobs.latest,
    )


async def save(view: View) -> Response:
    try:
        save_details(view)
    except CounterhandError as error:
        return await overview(view, str(error))
    return see("/setup", saved=1)


async def link(view: View) -> Response:
    if not (platform := platform_named(view.sent("platform"))) or not view.sent("key"):
        return await overview(view, "Fill in your shop's address and its credentials.")
    task = partial(
        tasks.link_and_sync,
        platform,
        view.sent("address"),
        _secrets(platform, view.sent("key"), view.sent("secret")),
    )
    view.shop.jobs.start("Connecting your shop", "setup", task)
    return see("/job")


def _secrets(platform: Platform, key: str, secret: str) -> dict[str, str]:
    if platform == "woocommerce":
        return {"key": key, "secret": secret}
    return {"token": key} if is_shopify_token(key) else {"client_id": key, "client_secret": secret}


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
