"""Which kinds of question the cues speak for. The most specific cue decides, and with none the model does."""

import re
from typing import get_args

from counterhand.owner.ask.planning.cues import Cues
from counterhand.owner.ask.planning.plan import By, Status, Want
from counterhand.snapshots.orders.model import CAUSES

ANY = [want for want in get_args(Want) if want not in ("same", "no_such_day", "exception")]
CHANNELS = ("web", "marketplace", "social", "pos")
STOCK_LISTS = ("slow", "reorder", "sold_out", "stock_value")
STATUSES = get_args(Status)

# Of two in one question, the earlier is meant: "the profit after discounts".
_FIGURES = (
    "average_order",
    "gross_profit",
    "margin",
    "gross_sales",
    "total_sales",
    "profit",
    "discounts",
    "refunds",
    "returns",
    "tax",
    "shipping",
    "tips",
    "returning_customers",
)


def wants_for(cues: Cues, *, has_order: bool, has_earlier: bool) -> list[str]:
    # One can search the comments for "address".
    refusals = ("change",) if cues.has("events") else ("change", "personal", "no_data")
    if refusal := cues.first(refusals):
        return [refusal]
    if cues.has("exception") and not (has_order or cues.has(*CAUSES, *STOCK_LISTS)):
        return ["exception"]
    if _is_a_search(cues, has_order):
        return ["events"]
    if has_order:
        return [_of_a_named_order(cues)]
    if want := _of_a_described_order(cues, has_earlier) or _specific(cues) or _general(cues):
        return [want]
    return _with_no_subject(cues, has_earlier)


def looks_like_a_promo_code(code: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{3,}\d{1,4}", code))


def _is_a_search(cues: Cues, has_order: bool) -> bool:
    if has_order:
        # A complaint about an order is a question about that order.
        return cues.has("events", "comments") and not cues.has("why")
    if cues.has("comments") or (cues.quoted and cues.has("events", "complaints")):
        return True
    # "Sales history" is none.
    return cues.has("events", "complaints") and not cues.has(*CAUSES, "sales", "revenue")


def _of_a_named_order(cues: Cues) -> str:
    if cues.has("stock") and not cues.has("why", *CAUSES):
        return "stock"
    if cues.has("why", "problems", *CAUSES):
        return "order"
    amounts = ("discounts", "refunds") if cues.has("how_much") else ()
    if want := cues.first(("items", "profit", "margin", "shipping", "tax", *amounts)):
        return want
    if cues.has("product"):
        return "items"
    # "What did we make on it" may mean either, and that answer has the total too.
    return "profit" if cues.has("revenue") and not cues.has("refunds", "returns") else "order"


def _of_a_described_order(cues: Cues, has_earlier: bool) -> str | None:
    """The latest or the largest, or the one just spoken of."""
    is_picked = cues.has("newest", "oldest", "largest")
    if not is_picked and (not has_earlier or cues.has("best", "worst", "order_count")):
        return None
    # "The latest orders that contain RUG-40" is a list.
    if cues.has("items") and not (cues.has("stock", *STOCK_LISTS) or cues.codes or cues.capitalised):
        return "items"
    is_of_its_state = cues.has("carrier", "status") and not cues.has("each", "how_many")
    return "order" if cues.has("why") or (is_of_its_state and cues.has("orders") == is_picked) else None


def _specific(cues: Cues) -> str | None:
    if cues.has(*CAUSES):
        return "orders"
    if cues.has("slow") and cues.has("orders") and not cues.has("product", "stock", "sales"):
        # It is orders that sit still, and not goods.
        return "orders"
    if stock_list := cues.first(STOCK_LISTS):
        return stock_list
    figures = cues.among(_FIGURES)
    if cues.has("customer_type") and "returning_customers" in figures:
        figures.remove("returning_customers")
    # Words for stock are weak ones: "how much revenue do we have".
    is_of_money = (figures or cues.has("revenue")) and not cues.has("best", "worst", "largest")
    if cues.has("stock") and not (is_of_money or cues.has("orders", *STATUSES)):
        return "stock"
    is_of_orders = cues.has("order_count") or (cues.has("orders", "refunded") and not cues.has("how_much"))
    if figures[:1] in (["refunds"], ["returns"]) and is_of_orders:
        return "orders"
    if figures:
        # The table of an answer on sales has every figure.
        return "sales" if len(figures) > 2 else figures[0]
    if cues.has(*STATUSES) and (cues.has("orders") or not cues.has("revenue", "sales")):
        return "orders"
    return "problems" if cues.has("problems") else None


def _general(cues: Cues) -> str | None:
    if cues.has("order_count"):
        return "orders"
    if cues.has("units"):
        return "price" if cues.has("price") and not cues.has("sales") else "units"
    if want := cues.first(("net_sales", "revenue", "orders")):
        return "sales" if want == "net_sales" else want
    if cues.has("price") and (cues.has("best", "worst") or not cues.dates.ranges):
        return "price"
    if cues.has("sales"):
        names_goods = cues.phrases or cues.codes or cues.has("product")
        return "units" if cues.has("how_many") and names_goods else "sales"
    return None


def _with_no_subject(cues: Cues, has_earlier: bool) -> list[str]:
    if has_earlier and cues.has("how_much") and not cues.has("how_many") and not cues.dates.ranges:
        return ["revenue"]
    if has_earlier and (cues.has("follow_up", "compare") or not cues.phrases):
        return ["same"]
    if cues.has("code") or any(map(looks_like_a_promo_code, cues.codes)):
        return ["orders", "sales"] if cues.has("how_much", "best") else ["orders"]
    is_of_sales = cues.has("best", "worst", "compare", *get_args(By), *CHANNELS)
    if (is_of_sales or cues.countries or cues.dates.ranges) and not cues.phrases:
        return ["sales", "revenue", "orders", "units"]
    return ANY
