"""Stock and prices: of the products that a query means, or as the lists of stock_report."""

from contextlib import suppress

from counterhand.core.notices import code_of
from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import (
    MOST_NAMED,
    MOST_READ,
    Answer,
    CallFailedError,
    Inquiry,
    Number,
    Result,
)
from counterhand.owner.ask.answers.notices import matters
from counterhand.owner.ask.answers.stories import the_order
from counterhand.owner.ask.answers.totals import days_of
from counterhand.owner.ask.planning.query import UnclearError

_MOST_IN_A_LINE = 8
# With one of these notices, an empty list does not show that all is well.
_UNKNOWN = ("no_stock", "no_rate", "nothing_listed")


def products(inquiry: Inquiry) -> Answer:
    subject, words = inquiry.query.subject, inquiry.words
    sentences, names = _meant(inquiry)
    if not names:
        if subject == "price":
            raise UnclearError("which_product")
        return stock_list(inquiry)
    found = [row for name in names for row in _variants(inquiry, name)]
    rows = [
        (
            row["name"] or row["sku"],
            row["sku"],
            inquiry.quantity(row["stock"], row.get("unit", "")),
            _price(inquiry, row),
            inquiry.quantity(row.get("days_of_cover")),
        )
        for row in found[: inquiry.row_count(MOST_NAMED)]
    ]
    counted = [row for row in found if row["stock"] is not None]
    if subject == "stock" and len(counted) > 1 and len({row["unit"] for row in counted}) == 1:
        whole = words.quantity(sum(max(row["stock"], 0) for row in counted), counted[0]["unit"])
        sentences.append(words.say("stock_in_all", stock=whole, count=len(counted)))
    for name, _, stock, price, cover in rows[:_MOST_IN_A_LINE]:
        said = {"stock": stock.text, "price": price.text, "cover": cover.text * (len(rows) == 1)}
        sentences.append(words.say(subject, name=name, **said))
    if len(found) > _MOST_IN_A_LINE:
        sentences.append(words.say("and_more", count=len(found) - _MOST_IN_A_LINE))
    table = inquiry.table(["product", "sku", "stock", "price", "cover"], rows) if len(rows) > 1 else None
    return Answer(sentences, table, inquiry.cut_note(len(rows), len(found)), product=names[0])


def _meant(inquiry: Inquiry) -> tuple[list[str], list[str]]:
    """Return a sentence on where the products come from, if they are not named, and their names or SKUs."""
    query, words = inquiry.query, inquiry.words
    if query.rank in ("top", "bottom") and not query.filters:
        report = inquiry.call(
            "sales_report", query.days, group_by="product", ascending=query.rank == "bottom"
        )
        if not (groups := [group for group in report["groups"] if group["units"]]):
            raise UnclearError("which_product")
        template = "best_seller" if query.rank == "top" else "worst_seller"
        return [words.say(template, scope=inquiry.scope(query.days), name=groups[0]["name"])], [
            groups[0]["key"]
        ]
    if "order" in query.filters:
        order = the_order(inquiry)
        if not (names := [name for item in order["items"] if (name := item["sku"] or item["name"])]):
            raise UnclearError("which_product")
        return [words.say("from_order", id=order["id"])], list(dict.fromkeys(names))[:MOST_NAMED]
    inquiry.only("product")
    return [], [str(name) for name in query.filters.values()]


def _variants(inquiry: Inquiry, name: str) -> list[Result]:
    if tracked := inquiry.paged("items", MOST_READ, "stock_report", Days(), view="all", product=name)[
        "items"
    ]:
        return list(tracked)
    sold = inquiry.call("sales_report", product=name, loose=True, group_by="variant")["groups"]
    return [{"sku": row["key"], "name": row["name"], "stock": None} for row in sold] or [
        inquiry.call("get_product", sku=name)
    ]


def _price(inquiry: Inquiry, row: Result) -> Number:
    """What has no SKU has no price here."""
    if "price" not in row:
        with suppress(CallFailedError):
            row = inquiry.call("get_product", sku=row["sku"])
    if row.get("price") is None:
        return Number("", "")
    price = inquiry.money(row["price"], row["currency"])
    return (
        price._replace(text=inquiry.words.say("per_100_grams", price=price.text))
        if row["price_per"]
        else price
    )


def stock_list(inquiry: Inquiry) -> Answer:
    query, words, product = inquiry.query, inquiry.words, inquiry.query.text_of("product")
    view = "all" if query.subject in ("stock", "stock_value") else query.subject
    lead_days = int(query.filters.get("lead_days", 14))
    if view == "all" or query.rank != "top":
        inquiry.only("product", "dates", "lead_days")
    # A product that is asked about by name gets its quantity, even if it need not be ordered yet.
    is_of_one = view == "reorder" and bool(product)
    arguments = {"view": "all" if is_of_one else view, "product": product, "lead_days": lead_days}
    report = inquiry.paged("items", inquiry.row_count(MOST_NAMED), "stock_report", query.days, **arguments)
    listed, count, currency = report["items"], report["matched_count"], report["currency"]
    days = words.days(days_of(report["range"]))
    rows = [
        (
            item["name"],
            item["sku"],
            inquiry.quantity(item["stock"], item["unit"]),
            inquiry.quantity(item["units_sold"], item["unit"]),
            inquiry.quantity(item["days_of_cover"] if view == "reorder" else None),
            inquiry.quantity((item["suggested_quantity"] or 0) if view == "reorder" else None, item["unit"]),
            inquiry.money(item["stock_value"], currency) if view in ("slow", "all") else "",
        )
        for item in listed
    ]
    names = [
        words.say("to_order", "digest", name=name, stock=stock.text, quantity=order.text)
        if order.text
        else name
        for name, _, stock, _, _, order, _ in rows[:MOST_NAMED]
    ]
    sentence = words.say(
        "to_order" if is_of_one and listed else view if listed else f"no_{view}",
        count=count,
        filters=inquiry.bracketed_filters(),
        names=names,
        more=count - len(names),
        days=days,
        lead_days=lead_days,
        value=words.money(report["total_value"], currency),
    )
    if not listed and any(code_of(each) in _UNKNOWN and matters(each, query) for each in inquiry.notices):
        sentence = words.say("cannot_tell")
    table = inquiry.table(["product", "sku", "stock", "sold", "cover", "to_order", "value"], rows)
    notes = [*inquiry.cut_note(len(rows), count), *[words.say("sold_in", days=days)] * bool(rows)]
    return Answer([sentence], table, notes, product=product or (listed[0]["name"] if count == 1 else None))
