"""Problems: the orders that went wrong, by cause."""

from functools import partial
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from counterhand.owner.console import ranges
from counterhand.owner.console.formats import money
from counterhand.owner.console.paging import Rows, ToolList, list_links, on_screen, rows_of, with_sorting
from counterhand.owner.console.ranges import ChosenRange
from counterhand.owner.console.screens.orders import SORTS, order_cells
from counterhand.owner.console.view import View, notices
from counterhand.owner.console.words import CAUSES
from counterhand.owner.pages.tables import Link, Table

_TOP_ROWS = 5
_COLUMNS = ("Order", "Placed", "Status", "Currency", "Total", "Refunded", "To refund")


class _Cause(NamedTuple):
    title: str
    orders: int
    # What the shop owes these customers. Blank where the problem is not one of money.
    to_refund: str
    # Whether the data lacks what would show it.
    unseen: bool
    table: Table


async def overview(view: View) -> Response:
    chosen = await ChosenRange.of(view, "all_time")
    summary = await view.shop.orders("summary_stats", **chosen.arguments)
    causes = []
    for cause, words in CAUSES.items():
        found = await rows_of(view, "list_orders", _TOP_ROWS, {**chosen.arguments, "signal": cause})
        count, path = found.result["matched_count"], f"/problems/{cause}"
        sums = found.result.get("matched_to_refund", ())
        to_refund = " and ".join(money(each["total"], each["currency"]) for each in sums)
        unseen = any(getattr(each, "remedy", "") == "may_be_hidden" for each in found.result["warnings"])
        table = on_screen(_table(view, cause, found))._replace(
            links=list_links(view, path, count > _TOP_ROWS)
        )
        causes.append(_Cause(words.title, count, to_refund, unseen, with_sorting(view, table, path)))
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
    chosen = await ChosenRange.of(view, "all_time")
    listed = ToolList(
        "list_orders", {**chosen.arguments, "signal": cause}, partial(_table, view, cause), SORTS
    )
    return await listed.respond(
        view, back=Link("Problems", view.url("/problems")), chosen=chosen, ranges=ranges
    )


def _table(view: View, cause: str, found: Rows) -> Table:
    rows = [list(map(order_cells(view, order).get, _COLUMNS)) for order in found.rows]
    return Table(*CAUSES[cause], _COLUMNS, rows, found.result["matched_count"], "None in this range.")
