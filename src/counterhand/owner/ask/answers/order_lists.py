"""Counting and listing orders."""

from counterhand.owner.ask.answers.inquiry import MOST_NAMED, TABLE_ROWS, Answer, Inquiry, Result
from counterhand.owner.ask.answers.measures import order_filters

_SORTS = {"top": "largest", "newest": "newest", "oldest": "oldest", "": "newest"}


def found_orders(inquiry: Inquiry, count: int) -> Result:
    query = inquiry.query
    if query.rank not in _SORTS:
        raise query.cannot_combine("rank")
    return inquiry.paged(
        "orders", count, "list_orders", query.days, **order_filters(inquiry), sort=_SORTS[query.rank]
    )


def order_list(inquiry: Inquiry) -> Answer:
    query, words, scope = inquiry.query, inquiry.words, inquiry.scope(inquiry.query.days)
    found = found_orders(inquiry, inquiry.row_count(MOST_NAMED))
    orders, count, status = found["orders"], found["matched_count"], query.filters.get("status")
    if not orders and any(getattr(each, "remedy", "") == "may_be_hidden" for each in inquiry.notices):
        sentences = [words.say("cannot_tell")]
    elif not orders:
        sentences = [words.say("no_orders", scope=scope)]
    elif query.rank:
        picked = [f"{o['id']} ({words.money(o['total'], o['currency'])})" for o in orders[: query.limit or 1]]
        sentences = [words.say(f"{_SORTS[query.rank]}_orders", scope=scope, orders=picked)]
    else:
        ids = [order["id"] for order in orders] if count <= MOST_NAMED and query.filters else []
        sentences = [words.say("order_count", scope=scope, count=count, ids=ids)]
    if orders and not (query.filters or query.rank):
        sales = sum(row["orders"] for row in inquiry.call_quietly("sales_report", query.days)["totals"])
        sentences += [words.say("of_which_sales", count=sales)] if sales < count else []
    for name in ("matched_totals", "matched_to_refund", "matched_owed"):
        if sums := [words.money(each["total"], each["currency"]) for each in found.get(name) or ()]:
            sentences.append(words.say(name, amount=words.listed(sums)))
    if query.ranges and status in ("shipped", "delivered", "cancelled", "refunded"):
        sentences.append(words.say("by_placing"))
    if status == "refunded" and not query.rank:
        filters = order_filters(inquiry) | {"status": None, "has_refund": True}
        wider = inquiry.call("list_orders", query.days, **filters, limit=1)["matched_count"]
        sentences += [words.say("with_any_refund", count=wider)] if wider > count else []
    shown = orders[: inquiry.row_count(MOST_NAMED if count <= MOST_NAMED else TABLE_ROWS)]
    rows = [
        [
            order["id"],
            words.time(order["created_at"]),
            words.label("status", order["status"]),
            inquiry.money(order["total"], order["currency"]),
            ", ".join(words.label("problem", cause) for cause in order["signals"]),
        ]
        for order in shown
    ]
    table = inquiry.table(["order", "placed", "status", "total", "problem"], rows)
    is_about_one = orders and (query.rank or count == 1)
    notes = inquiry.cut_note(len(shown), count)
    return Answer(
        sentences, table, notes, orders[0]["id"] if is_about_one else None, query.text_of("product")
    )


def problems(inquiry: Inquiry) -> Answer:
    words, days = inquiry.words, inquiry.query.days
    counts = {cause: n for cause, n in inquiry.call("summary_stats", days)["signals"].items() if n}
    parts, rows = [], []
    for cause, count in counts.items():
        latest = inquiry.call("list_orders", days, signal=cause, limit=5)["orders"]
        parts.append(f"{words.label('problem', cause)} ({words.number(count)})")
        rows.append(
            (words.label("problem", cause), inquiry.quantity(count), ", ".join(o["id"] for o in latest))
        )
    sentence = words.say("problems" if rows else "no_problems", scope=inquiry.scope(days), parts=parts)
    return Answer([sentence], inquiry.table(["problem", "orders", "latest"], rows))
