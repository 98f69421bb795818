"""What is imported and connected, and removing it."""

from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.shop_platform import platform_named
from counterhand.core.text import quoted
from counterhand.ingest.history.listing import ListedImport
from counterhand.ingest.pipeline.downloads import is_web_address
from counterhand.ingest.pipeline.order_history import can_undo, list_imports
from counterhand.ingest.pipeline.pages import keep_pages, served_pages
from counterhand.ingest.pipeline.platforms import LINKABLE, PLATFORMS, titles_with
from counterhand.ingest.publish import withdraw
from counterhand.owner.console.access import MAX_UPLOAD_BYTES
from counterhand.owner.console.screens.job import started
from counterhand.owner.console.screens.setup.shop_details import details, sent_details
from counterhand.owner.console.served import KINDS
from counterhand.owner.console.tasks import importing, upkeep
from counterhand.owner.console.view import View, see
from counterhand.settings.writing import change_settings
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.services.model import SERVICES, open_services
from counterhand.snapshots.watcher import Watcher

# These are replaced or removed as a whole.
_LISTS = ("products", "services")


async def overview(view: View, problem: str = "") -> Response:
    shop = view.shop
    imports: list[ListedImport] = []
    try:
        imports = await run_in_threadpool(list_imports, shop.home, shop.settings)
    except CounterhandError as error:
        # The screen must still open, since a new import is one of the cures.
        problem = problem or explain(error)
    return view.page(
        "setup.html",
        400 if problem and view.form else 200,
        problem=problem,
        max_bytes=MAX_UPLOAD_BYTES,
        details=details(view),
        platforms=sorted(PLATFORMS, key=lambda each: (not each.linking, each.title)),
        titles=titles_with("products"),
        linkable=[(name, *each, shop.settings.live_shop(name).address) for name, each in LINKABLE.items()],
        imports=imports,
        can_undo=await run_in_threadpool(can_undo, shop.home),
        lists=_lists(view),
        pages=served_pages(shop.home),
        addresses=shop.tried_addresses.get("pages") or "\n".join(filter(is_web_address, _page_sources(view))),
        pending=shop.pending,
        latest=shop.jobs.latest,
    )


def _lists(view: View) -> list[dict[str, object]]:
    home, catalog = view.shop.home, view.shop.catalog()
    services = Watcher(home, SERVICES, open_services).current_if_any()
    counts = {
        "products": catalog.size if catalog else 0,
        "services": len(services[1].offers) if services else 0,
    }
    return [
        {"name": name, "count": counts[name], "at": served.snapshot_at}
        for name in _LISTS
        if (served := served_manifest(home, KINDS[name]))
    ]


def _page_sources(view: View) -> list[str]:
    return view.shop.settings.sources.pages.get_secret_value().splitlines()


async def save(view: View) -> Response:
    try:
        change_settings(view.shop.home, sent_details(view))
    except CounterhandError as error:
        return await overview(view, explain(error))
    return see("/setup", saved=1)


async def link(view: View) -> Response:
    if platform := platform_named(view.sent("platform")):
        view.shop.tried_addresses[platform] = view.sent("address")
    if not platform or not view.sent("key"):
        return await overview(view, "Fill in your shop's address and its credentials.")
    secrets = LINKABLE[platform][1].credentials(view.sent("key"), lambda: view.sent("secret"))
    task = partial(upkeep.link_and_sync, platform, view.sent("address"), secrets)
    return await started(view, "Connecting your shop", task)


async def unlink(view: View) -> Response:
    if not (platform := platform_named(view.sent("platform"))):
        raise HTTPException(404)
    view.shop.tried_addresses.pop(platform, None)
    return await started(view, "Disconnecting your shop", partial(upkeep.unlink, platform))


async def undo(view: View) -> Response:
    return await started(view, "Going back to the earlier orders", importing.undo_orders)


async def remove_import(view: View) -> Response:
    if not (number := view.sent("number")).isdecimal():
        raise HTTPException(404)
    return await started(view, "Removing an import", partial(importing.remove_orders, int(number)))


async def remove_list(view: View) -> Response:
    if (name := view.sent("name")) not in _LISTS:
        raise HTTPException(404)
    await view.shop.make_way()
    await run_in_threadpool(withdraw, view.shop.home, KINDS[name])
    return see("/setup")


async def remove_page(view: View) -> Response:
    await view.shop.make_way()
    await run_in_threadpool(keep_pages, view.shop.home, lambda page: page.name != view.sent("name"))
    return see("/setup")


async def follow_addresses(view: View) -> Response:
    view.shop.tried_addresses["pages"] = view.sent("addresses")
    addresses = [each if "://" in each else f"https://{each}" for each in view.sent_lines("addresses")]
    if wrong := [each for each in addresses if not is_web_address(each) or " " in each]:
        return await overview(view, f"{quoted(wrong[0])} is not a page's address. Give one on each line.")
    others = [each for each in _page_sources(view) if not is_web_address(each)]
    return await started(view, "Reading your pages", partial(importing.follow_addresses, others + addresses))
