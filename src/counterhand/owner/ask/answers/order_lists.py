"""Counting and listing orders."""

from counterhand.owner.ask.answers.inquiry import MOST_NAMED, TABLE_ROWS, Answer, Inquiry, Result, Subject
from counterhand.owner.ask.answers.measures import order_filters

_SORTS = {"best": "largest", "newest": "newest", "oldest": "oldest"}


def found_orders(inquiry: Inquiry, limit: int) -> Result:
    if inquiry.plan.sort == "worst":
        raise inquiry.cannot_combine("order_list", "smallest")
    sort = _SORTS[inquiry.plan.sort or "newest"]
    return inquiry.call("list_orders", inquiry.request.days, **order_filters(inquiry), sort=sort, limit=limit)


def order_list(inquiry: Inquiry) -> Answer:
    plan, words, scope = inquiry.plan, inquiry.words, inquiry.scope(inquiry.request.days)
    found = found_orders(inquiry, max(plan.limit or 0, MOST_NAMED))
    orders, count = found["orders"], found["matched_count"]
    if not orders:
        sentences = [words.say("no_orders", scope=scope)]
    elif plan.sort or plan.limit:
        picked = [f"{o['id']} ({words.money(o['total'], o['currency'])})" for o in orders[: plan.limit or 1]]
        sentences = [words.say(f"{_SORTS[plan.sort or 'newest']}_orders", scope=scope, orders=picked)]
    else:
        ids = [order["id"] for order in orders] if count <= MOST_NAMED and inquiry.filters() else []
        sentences = [words.say("order_count", scope=scope, count=count, ids=ids)]
    if inquiry.request.ranges and plan.status in ("shipped", "delivered", "cancelled", "refunded"):
        sentences.append(words.say("by_placing"))
    if plan.status == "refunded" and not plan.sort:
        filters = order_filters(inquiry) | {"status": None, "has_refund": True}
        wider = inquiry.call("list_orders", inquiry.request.days, **filters, limit=1)["matched_count"]
        sentences += [words.say("with_any_refund", count=wider)] if wider > count else []
    shown = orders[: plan.limit or (MOST_NAMED if count <= MOST_NAMED else TABLE_ROWS)]
    rows = [
        [
            order["id"],
            words.time(order["created_at"]),
            words.label("status", order["status"]),
            words.money(order["total"], order["currency"]),
            ", ".join(words.label("problem", cause) for cause in order["signals"]),
        ]
        for order in shown
    ]
    table = inquiry.table(["order", "placed", "status", "total", "problem"], rows)
    subject = Subject(order=orders[0]["id"] if orders else None)
    return Answer(sentences, table, inquiry.cut_note(len(shown), count), subject)


def problems(inquiry: Inquiry) -> Answer:
    words, days = inquiry.words, inquiry.request.days
    if filters := inquiry.filters():
        raise inquiry.cannot_combine("problem", *filters)
    counts = {
        cause: count for cause, count in inquiry.call("summary_stats", days)["signals"].items() if count
    }
    rows = []
    for cause, count in counts.items():
        latest = inquiry.call("list_orders", days, signal=cause, limit=5)["orders"]
        rows.append([words.label("problem", cause), words.number(count), ", ".join(o["id"] for o in latest)])
    parts = [f"{name} ({count})" for name, count, _ in rows]
    sentence = words.say("problems" if rows else "no_problems", scope=inquiry.scope(days), parts=parts)
    return Answer([sentence], inquiry.table(["problem", "orders", "latest"], rows))
