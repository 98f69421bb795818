"""Home: the digest, with a link from each line to where the owner can act on it."""

from datetime import datetime, time, timedelta
from functools import partial

from starlette.responses import Response

from counterhand.core.periods import Days, TimeRange, named_range, utc_now
from counterhand.owner.console import ranges
from counterhand.owner.console.formats import PageWording
from counterhand.owner.console.screens.health import sync_problems
from counterhand.owner.console.screens.sales.choices import group_url
from counterhand.owner.console.view import View, address, see
from counterhand.owner.digest.changes import Item
from counterhand.owner.digest.content import DigestWriter, has_news
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.metrics.definitions import SALES_FIGURES
from counterhand.snapshots.orders.storage import ORDERS

# Where a line leads that is about no one thing.
_SECTION_PATHS = {
    "problems": "/problems",
    "reorder": "/stock/reorder",
    "waiting": "/stock",
    "not_found": "/health/assistants",
}


async def start(view: View) -> Response:
    return see("/job" if view.shop.jobs.running else "/home")


async def overview(view: View) -> Response:
    shop, now = view.shop, utc_now()
    if not has_news(shop.home):
        return see("/setup")
    zone = shop.settings.shop.zone
    last_week = named_range("last_week", now, zone, shop.settings.shop.first_weekday)
    week = await _latest_week(view, last_week)
    digest = await DigestWriter(shop.home, shop.settings, week, now, PageWording(zone), shop.orders).digest()
    days = Days.of(week, zone)
    dates = {"since": str(days.first), "until": str(days.last)}
    sales = [each for each in digest.sections if each.name == "sales"]
    return view.page(
        "home.html",
        cautions=digest.cautions,
        sales=sales,
        report=await shop.orders("sales_report", **dates, compare="previous_period") if sales else None,
        to_do=[each for each in digest.sections if each.name in _SECTION_PATHS],
        sync_problems=sync_problems(view),
        is_last_week=week == last_week,
        dates=dates,
        main_figures=[SALES_FIGURES[name] for name in ("net_sales", "orders", "average_order_value")],
        url_of=partial(_url_of, dates),
        ranges=ranges,
    )


async def _latest_week(view: View, last_week: TimeRange) -> TimeRange:
    """Return last week, or if the orders end sooner, the last seven days that they cover."""
    if not (served := served_manifest(view.shop.home, ORDERS)):
        return last_week
    day_after = await ranges.last_day(view, served.data_as_of) + timedelta(days=1)
    start, end = (
        datetime.combine(day, time(), view.shop.settings.shop.zone)
        for day in (day_after - timedelta(7), day_after)
    )
    return TimeRange(start, end) if last_week.end and end < last_week.end else last_week


def _url_of(dates: dict[str, str], section: str, item: Item) -> str:
    if section == "sales":
        return group_url(item.kind, item.key, partial(address, "/sales", **dates))
    if item.kind == "problem":
        return address(f"/problems/{item.key}", since=dates["since"])
    if item.kind == "sku":
        return address("/storefront/product", sku=item.key)
    if item.kind:
        return address("/storefront/services" if item.kind == "services" else "/storefront", query=item.key)
    return _SECTION_PATHS[section]
