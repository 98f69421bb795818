"""Stock: what to reorder and what does not sell, beside what shoppers wanted and could not get."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from counterhand.core.errors import CounterhandError, RequestError
from counterhand.core.notices import Notice
from counterhand.core.periods import utc_now
from counterhand.core.text import lookup_key, slug
from counterhand.owner.console import ranges
from counterhand.owner.console.access import content_policy
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.formats import day_cell, local_day, money_cell
from counterhand.owner.console.paging import Rows, ToolList, list_links, on_screen, rows_of, with_sorting
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.view import View, notices, see
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Link, Table, as_cell
from counterhand.owner.report.spikes import SPIKE_WINDOW
from counterhand.owner.report.summary import summarise
from counterhand.owner.report.tables import demand_tables
from counterhand.shoppers.alerts.demand import read_demand
from counterhand.snapshots.catalog.pictures import picture_of
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.orders.storage import ORDERS

_TOP_ROWS = 10
_DEMAND_PERIOD = timedelta(days=30)
# Each view's title, what it lists, and what it says when it is empty.
_VIEWS = {
    "reorder": (
        "Reorder now",
        "These run out before a new delivery could arrive.",
        "Nothing runs out that soon.",
    ),
    "sold_out": ("Sold out", "You have none of these left.", "Nothing is sold out."),
    "slow": (
        "Not selling",
        "These are in stock, and none sold in this range.",
        "All that is in stock has sold.",
    ),
    "all": ("All stock", "Everything whose stock is counted.", "No stock is counted."),
}
_SHORT_VIEWS = ("reorder", "sold_out", "slow")
_COLUMNS = {
    "reorder": ("In stock", "Sold", "Days left", "To order", "Shoppers waiting"),
    "sold_out": ("Sold", "Last sold", "To order", "Shoppers waiting"),
    "slow": ("In stock", "Last sold", "Value at cost"),
    "all": ("In stock", "Sold", "Days left", "Last sold", "Value at cost"),
}


async def overview(view: View) -> Response:
    shop, facts = view.shop, dict[str, object](chosen=None, tables=[], warnings=[], gaps=[])
    if shop.has(ORDERS) and not view.asked("format"):
        chosen, waiting = await ChosenRange.of(view), await run_in_threadpool(_waiting, view)
        found = {
            name: await rows_of(view, "stock_report", _TOP_ROWS, _arguments(view, chosen, name))
            for name in _SHORT_VIEWS
        }
        results = [each.result for each in found.values()]
        facts = {"chosen": chosen, "used": results[0]["range"], "warnings": notices(results, "warnings")}
        facts["gaps"] = notices(results, "data_gaps")
        facts["tables"] = [
            _short_table(view, name, waiting, each)
            for name, each in found.items()
            # With no stock counts or no sales to go by, an empty list does not show that all is well.
            if each.rows
            or (
                each.result["days_counted"]
                and Notice("no_stock", "add_products") not in each.result["data_gaps"]
            )
        ]
    demand: list[Table] = []
    if shop.has(CATALOG):
        summary = await run_in_threadpool(
            summarise, shop.home, shop.settings, utc_now(), _DEMAND_PERIOD, SPIKE_WINDOW
        )
        demand = [
            table._replace(links=list_links(view, "", has_more=False, demand=at))
            for at, table in enumerate(demand_tables(summary))
        ]
    if download := {str(at): table for at, table in enumerate(demand)}.get(view.asked("demand")):
        return csv_download(download)
    return _allowing_pictures(view, view.page("stock.html", 200, **facts, demand=demand, ranges=ranges))


def _short_table(view: View, name: str, waiting: Counter[str] | None, found: Rows) -> Table:
    links = list_links(view, path := f"/stock/{name}", found.result["truncated"])
    return with_sorting(view, on_screen(_table(view, name, waiting, found))._replace(links=links), path)


def _allowing_pictures(view: View, response: Response) -> Response:
    """The browser may fetch the products' own pictures from the shop, as the cards do, and nothing else."""
    if catalog := view.shop.catalog():
        response.headers["Content-Security-Policy"] = content_policy(catalog.image_origins())
    return response


async def of_view(view: View) -> Response:
    if (name := view.request.path_params["name"]) not in _VIEWS:
        raise HTTPException(404)
    if not view.shop.has(ORDERS):
        return see("/stock")
    chosen = await ChosenRange.of(view)
    table_of = partial(_table, view, name, await run_in_threadpool(_waiting, view))
    listed = ToolList("stock_report", _arguments(view, chosen, name), table_of)
    back = Link("Stock", view.url("/stock"))
    return _allowing_pictures(view, await listed.respond(view, back=back, chosen=chosen, ranges=ranges))


def _arguments(view: View, chosen: ChosenRange, name: str) -> Result:
    return {**chosen.arguments, "view": name, "lead_days": view.asked("lead_days")}


def _waiting(view: View) -> Counter[str] | None:
    """Count the waiting shoppers by SKU and by name. Return None while the alerts cannot be read."""
    with suppress(CounterhandError):
        waiting: Counter[str] = Counter()
        for each in read_demand(view.shop.home, view.shop.settings)[0]:
            waiting.update(dict.fromkeys({lookup_key(each.sku), _name_key(each.name)}, each.waiting))
        return waiting
    return None


def _name_key(name: str) -> str:
    """The catalog writes "Jacket (M)" where an order has "Jacket - M"."""
    return "name " + "".join(filter(str.isalnum, lookup_key(name)))


def _picture(catalog: CatalogReader, item: Result) -> str:
    """What has no SKU of its own is found by its name, which in an order is followed by the variant's."""
    for reference in (item["sku"], slug(item["name"]), slug(item["name"].rpartition(" - ")[0])):
        with suppress(RequestError):
            found = catalog.find(reference)
            return picture_of(found.product, found.variants_in(None), catalog.language) or ""
    return ""


def _table(view: View, name: str, waiting: Counter[str] | None, found: Rows) -> Table:
    def cells(item: Result) -> dict[str, Cell | str | int | float | None]:
        def amount(field: str) -> Cell:
            cell = as_cell(item[field])
            return cell._replace(text=f"{cell.text} g") if item["unit"] == "g" and cell.number else cell

        zone = view.shop.settings.shop.zone
        last_sold = item["last_sold_at"] and day_cell(local_day(item["last_sold_at"], zone))
        return {
            "In stock": amount("stock"),
            "Sold": amount("units_sold"),
            "Days left": item["days_of_cover"],
            "To order": amount("suggested_quantity"),
            "Last sold": last_sold or "Never",
            "Value at cost": money_cell(item["stock_value"], found.result["currency"]),
            "Shoppers waiting": None
            if waiting is None
            else waiting[lookup_key(item["sku"])] or waiting[_name_key(item["name"])],
        }

    title, about, if_empty = _VIEWS[name]
    catalog = None if view.asked("format") else view.shop.catalog()
    has_pictures = catalog and catalog.image_origins()
    rows = [
        (
            Cell(item["name"], picture=_picture(catalog, item) if catalog and has_pictures else None),
            # A product with no SKU goes by its name.
            "" if item["sku"] == item["name"] else item["sku"],
            *map(cells(item).get, _COLUMNS[name]),
        )
        for item in found.rows
    ]
    return Table(
        title, about, ("Product", "SKU", *_COLUMNS[name]), rows, found.result["matched_count"], if_empty
    )
