"""One order: its items, its money and its story."""

from starlette.responses import Response

from counterhand.core.errors import RequestError
from counterhand.owner.console.formats import money, money_cell
from counterhand.owner.console.view import View, notices, see
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Table

_STEPS = {"created_at": "Ordered", "paid_at": "Paid", "shipped_at": "Shipped", "delivered_at": "Delivered"}
_PAYMENTS = {
    "succeeded": "Payment received",
    "failed": "Payment failed",
    "voided": "Payment called off",
    "refunded": "Money sent back",
    "refund_pending": "Refund on its way",
}


async def order(view: View) -> Response:
    try:
        found = await view.shop.orders("get_order", order_id=view.asked("id"))
    except RequestError as error:
        if error.code in ("unavailable", "failed"):
            raise
        # The list shows each order that may be meant, or says that there is none.
        return see("/orders", search=view.asked("id"))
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
