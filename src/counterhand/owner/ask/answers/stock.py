"""Stock and prices: of the products that a question means, or as the lists of stock_report."""

from contextlib import suppress
from datetime import timedelta

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import (
    MOST_NAMED,
    Answer,
    CallFailedError,
    CannotAnswerError,
    Inquiry,
    Result,
    Subject,
)
from counterhand.owner.ask.answers.stories import the_order

_MOST_IN_A_LINE = 8


def products(inquiry: Inquiry) -> Answer:
    plan, words = inquiry.plan, inquiry.words
    sentences, names = _meant(inquiry)
    if not names:
        if plan.want == "price":
            raise CannotAnswerError(words.say("which_product"))
        return stock_list(inquiry)
    days = inquiry.request.days
    if not plan.sort and days.last and days.last < inquiry.request.today:
        sentences.append(words.say("unused", parts=f"“{words.days(days)}”"))
    found = [row for name in names for row in _variants(inquiry, name)]
    shown = [_with_price(inquiry, row) for row in found[:MOST_NAMED]]
    rows = [
        [
            row["name"] or row["sku"],
            row["sku"],
            "" if row["stock"] is None else words.quantity(row["stock"], row["unit"]),
            _price(inquiry, row),
            "" if row.get("days_of_cover") is None else words.number(row["days_of_cover"]),
        ]
        for row in shown
    ]
    counted = [row for row in found if row["stock"] is not None]
    if plan.want == "stock" and len(counted) > 1 and len({row["unit"] for row in counted}) == 1:
        whole = words.quantity(sum(max(row["stock"], 0) for row in counted), counted[0]["unit"])
        sentences.append(words.say("stock_in_all", stock=whole, count=len(counted)))
    for name, _, stock, price, cover in rows[:_MOST_IN_A_LINE]:
        sentences.append(
            words.say(plan.want, name=name, stock=stock, price=price, cover=cover * (len(rows) == 1))
        )
    if len(found) > _MOST_IN_A_LINE:
        sentences.append(words.say("and_more", count=len(found) - _MOST_IN_A_LINE))
    table = inquiry.table(["product", "sku", "stock", "price", "cover"], rows) if len(rows) > 1 else None
    return Answer(sentences, table, inquiry.cut_note(len(rows), len(found)), Subject(product=names[0]))


def _meant(inquiry: Inquiry) -> tuple[list[str], list[str]]:
    """Returns a sentence on where the products come from, if they are not named, and their names or SKUs."""
    plan, words, days = inquiry.plan, inquiry.words, inquiry.request.days
    if plan.product:
        return [], [plan.product]
    if plan.sort in ("best", "worst") and not plan.order:
        filters = plan.model_dump(include={"country", "channel", "promo_code"})
        report = inquiry.call(
            "sales_report", days, **filters, group_by="product", ascending=plan.sort == "worst"
        )
        if not (groups := [group for group in report["groups"] if group["units"]]):
            raise CannotAnswerError(words.say("no_orders", scope=inquiry.scope(days)))
        sentence = words.say(f"{plan.sort}_seller", scope=inquiry.scope(days), name=groups[0]["name"])
        return [sentence], [groups[0]["key"]]
    earlier = inquiry.earlier if inquiry.request.refers_back else Subject()
    if plan.order or plan.sort or earlier.order:
        order = the_order(inquiry)
        if not (names := [name for item in order["items"] if (name := item["sku"] or item["name"])]):
            raise CannotAnswerError(words.say("no_items", id=order["id"]))
        return [words.say("from_order", id=order["id"])], list(dict.fromkeys(names))[:MOST_NAMED]
    return [], [earlier.product] if earlier.product else []


def _variants(inquiry: Inquiry, name: str) -> list[Result]:
    if tracked := inquiry.every_row("items", "stock_report", Days(), view="all", product=name, limit=100):
        return tracked
    sold = inquiry.call("sales_report", product=name, loose=True, group_by="variant")["groups"]
    return [{"sku": row["key"], "name": row["name"], "stock": None} for row in sold] or [
        inquiry.call("get_product", sku=name)
    ]


def _with_price(inquiry: Inquiry, row: Result) -> Result:
    """What has no SKU has no price here."""
    if "price" not in row:
        with suppress(CallFailedError):
            return inquiry.call("get_product", sku=row["sku"]) | row
    return row


def _price(inquiry: Inquiry, row: Result) -> str:
    if row.get("price") is None:
        return ""
    price = inquiry.words.money(row["price"], row["currency"])
    return inquiry.words.say("per_100_grams", price=price) if row["price_per"] else price


def stock_list(inquiry: Inquiry) -> Answer:
    plan, words, request = inquiry.plan, inquiry.words, inquiry.request
    view = plan.want if plan.want in ("reorder", "slow", "sold_out") else "all"
    limit = plan.limit or MOST_NAMED
    report = inquiry.call(
        "stock_report",
        request.days,
        view=view,
        product=plan.product,
        lead_days=request.lead_days,
        limit=limit,
    )
    listed, count, currency = report["items"], report["matched_count"], report["currency"]
    days = request.days if request.ranges else Days(request.today - timedelta(days=29), request.today)
    rows = [
        [
            item["name"],
            item["sku"],
            words.quantity(item["stock"], item["unit"]),
            words.quantity(item["units_sold"], item["unit"]),
            words.number(item["days_of_cover"]) if view == "reorder" else "",
            words.quantity(item["suggested_quantity"] or 0, item["unit"]) if view == "reorder" else "",
            words.money(item["stock_value"], currency) if view in ("slow", "all") else "",
        ]
        for item in listed
    ]
    sentence = words.say(
        view if listed else f"no_{view}",
        count=count,
        filters=inquiry.bracketed_filters(),
        names=[item["name"] for item in listed[:MOST_NAMED]],
        more=count - min(len(listed), MOST_NAMED),
        days=words.days(days),
        lead_days=request.lead_days or 14,
        value=words.money(report["total_value"], currency),
    )
    table = inquiry.table(["product", "sku", "stock", "sold", "cover", "to_order", "value"], rows)
    notes = [*inquiry.cut_note(len(rows), count), *[words.say("sold_in", days=words.days(days))] * bool(rows)]
    return Answer([sentence], table, notes, Subject(product=listed[0]["sku"] if listed else None))
