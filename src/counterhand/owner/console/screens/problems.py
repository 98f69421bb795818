"""Problems: the orders that went wrong, by cause, and any one order's story."""

from functools import partial
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from counterhand.core.errors import RequestError, explain
from counterhand.core.text import quoted
from counterhand.owner.console import formats, ranges
from counterhand.owner.console.formats import money, money_cell
from counterhand.owner.console.paging import Rows, list_links, on_screen, rows_of, whole_list
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.view import View, address, notices
from counterhand.owner.console.words import CAUSES, ORDER_STATUSES
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Link, Table

_TOP_ROWS = 5
_STEPS = {"created_at": "Ordered", "paid_at": "Paid", "shipped_at": "Shipped", "delivered_at": "Delivered"}
_PAYMENTS = {
    "succeeded": "Payment received",
    "failed": "Payment failed",
    "voided": "Payment called off",
    "refunded": "Money sent back",
    "refund_pending": "Refund on its way",
}


class _Cause(NamedTuple):
    title: str
    orders: int
    at_stake: str
    # Whether the data lacks what would show it.
    unseen: bool
    table: Table


async def overview(view: View) -> Response:
    chosen = await ChosenRange.of(view, "all_time")
    summary = await view.shop.orders("summary_stats", **chosen.arguments)
    causes = []
    for cause, words in CAUSES.items():
        found = await rows_of(view, "list_orders", _TOP_ROWS, {**chosen.arguments, "signal": cause})
        count = found.result["matched_count"]
        at_stake = " and ".join(
            money(each["total"], each["currency"]) for each in found.result["matched_totals"]
        )
        unseen = any(getattr(each, "remedy", "") == "may_be_hidden" for each in found.result["warnings"])
        links = list_links(view, f"/problems/{cause}", count > _TOP_ROWS)
        table = on_screen(_table(view, cause, found))._replace(links=links)
        causes.append(_Cause(words.title, count, at_stake, unseen, table))
    gaps, warnings = (notices([summary], name) for name in ("data_gaps", "warnings"))
    return view.page(
        "problems.html",
        chosen=chosen,
        summary=summary,
        causes=causes,
        warnings=warnings,
        gaps=gaps,
        ranges=ranges,
    )


async def of_cause(view: View) -> Response:
    if (cause := view.request.path_params["cause"]) not in CAUSES:
        raise HTTPException(404)
    arguments = {**(await ChosenRange.of(view, "all_time")).arguments, "signal": cause}
    return await whole_list(
        view, "list_orders", arguments, partial(_table, view, cause), Link("Problems", view.url("/problems"))
    )


def _table(view: View, cause: str, found: Rows) -> Table:
    rows: list[tuple[Cell | str, ...]] = [
        (
            Cell(order["id"], link=address("/order", id=order["id"])),
            formats.time(order["created_at"], view.shop.settings.shop.zone),
            ORDER_STATUSES[order["status"]],
            order["currency"],
            *(money_cell(order[name], order["currency"]) for name in ("total", "refunded")),
        )
        for order in found.rows
    ]
    columns = ("Order", "Placed", "Status", "Currency", "Total", "Refunded")
    return Table(*CAUSES[cause], columns, rows, found.result["matched_count"], "None in this range.")


async def order(view: View) -> Response:
    try:
        found = await view.shop.orders("get_order", order_id=view.asked("id"))
    except RequestError as error:
        if error.code in ("unavailable", "failed"):
            raise
        if error.code == "several_orders":
            return view.page(
                "problem.html", 400, title="Which order?", problem=explain(error), back="/problems"
            )
        problem = f"There is no order {quoted(view.asked('id'))}. Check its number, or import newer orders."
        return view.page("problem.html", 404, title="No such order", problem=problem, back="/problems")
    if found["truncated"]:
        found["events"] = (await view.shop.orders("search_events", order_id=found["id"], limit=50))["events"][
            ::-1
        ]
    rows: list[tuple[Cell | str | float | None, ...]] = [
        (
            item["name"] or "",
            item["sku"] or "",
            Cell(f"{item['quantity']:,} g", str(item["quantity"]))
            if item["unit"] == "g" and item["quantity"]
            else item["quantity"],
            *(money_cell(item[name], found["currency"]) for name in ("unit_price", "amount")),
        )
        for item in found["items"]
    ]
    items = Table(
        "Items",
        "",
        ("Item", "SKU", "Quantity", "Price", "Amount"),
        rows,
        found["items_count"],
        "The data lists none.",
    )
    gaps, warnings = (notices([found], name) for name in ("data_gaps", "warnings"))
    return view.page(
        "order.html", order=found, items=items, story=_story(found), gaps=gaps, warnings=warnings
    )


def _story(order: Result) -> list[tuple[str, str, str]]:
    """Return each step's time, name and detail, oldest first."""
    steps = [(order[field], name, "") for field, name in _STEPS.items() if order[field]]
    if order["closed_at"] and order["status"] in ("cancelled", "refunded"):
        steps.append((order["closed_at"], order["status"].capitalize(), ""))
    for payment in order["payments"]:
        detail = ", ".join(filter(None, (money(payment["amount"], order["currency"]), payment["provider"])))
        steps.append((payment["created_at"], _PAYMENTS.get(payment["status"], "Payment"), detail))
    for parcel in order["shipments"]:
        detail = ", ".join(filter(None, (parcel["carrier"], (parcel["status"] or "").replace("_", " "))))
        steps.append((parcel["updated_at"], "Parcel", detail))
    for event in order["events"]:
        steps.append(
            (
                event["time"],
                "The customer wrote" if event["type"] == "comment" else "Shop's log",
                event["message"],
            )
        )
    return sorted(steps, key=lambda step: (not step[0], step[0] or ""))
