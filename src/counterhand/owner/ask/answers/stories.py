"""One order: what happened to it and why, what it held, or one of its amounts."""

from dataclasses import replace
from decimal import Decimal

from counterhand.core.notices import Notice
from counterhand.core.text import shorten
from counterhand.owner.ask.answers.inquiry import MOST_NAMED, Answer, CallFailedError, Inquiry, Result
from counterhand.owner.ask.answers.order_lists import found_orders
from counterhand.owner.ask.planning.query import OF_ONE_ORDER, UnclearError
from counterhand.snapshots.orders.model import HIDDEN_BY

_CANCELLATIONS = ("cancelled", "auto_cancel")


def the_order(inquiry: Inquiry) -> Result:
    """Return the order that the query names, or else the one that it describes."""
    query = inquiry.query
    if wanted := query.text_of("order"):
        inquiry.only("order", "signal")
    else:
        found = found_orders(inquiry, 1)
        if not found["orders"] or (found["matched_count"] > 1 and not query.rank):
            raise UnclearError("which_order", [replace(query, subject="orders")] if query.parts() else [])
        wanted = found["orders"][0]["id"]
    try:
        return inquiry.call("get_order", order_id=wanted)
    except CallFailedError as error:
        if not isinstance(notice := error.args[0], Notice) or notice.code != "similar_order":
            raise
        return inquiry.call("get_order", order_id=notice.values["meant"])


def story(inquiry: Inquiry) -> Answer:
    words, order = inquiry.words, the_order(inquiry)
    carriers = dict.fromkeys(parcel["carrier"] for parcel in order["shipments"] if parcel["carrier"])
    facts = words.say(
        "order",
        id=order["id"],
        status=words.label("status", order["status"]),
        total=words.money(order["total"], order["currency"]),
        carrier=words.listed(carriers),
        refunded=words.money(order["refunded"], order["currency"]) if Decimal(order["refunded"] or 0) else "",
        **{name: words.day(order[f"{name}_at"]) for name in ("created", "paid", "shipped", "delivered")},
    )
    causes = [_cause(inquiry, order, signal) for signal in order["signals"]]
    asked = inquiry.query.filters.get("signal")
    if asked and asked not in [signal["cause"] for signal in order["signals"]]:
        hiding = next(codes for cause, codes in HIDDEN_BY.items() if cause == asked)
        gaps = [words.notice(gap) for gap in order["data_gaps"] if getattr(gap, "code", "") in hiding]
        denial = words.say("no_such_problem", id=order["id"], problem=words.label("no_problem", str(asked)))
        sentences = [*(gaps or [denial]), *causes, facts]
    elif causes:
        sentences = [words.say("order_with_problem", id=order["id"]), *causes, facts]
    elif order["status"] in ("cancelled", "refunded"):
        reasons = [event["message"] for event in order["events"] if event["type"] in _CANCELLATIONS]
        reason = shorten(reasons[-1], 120) if reasons else ""
        sentences = [facts, words.say("logged_reason" if reason else "no_reason", reason=reason)]
    else:
        sentences = [facts, words.say("no_problem")]
    notes = [words.say("order_is_cut")] if order["truncated"] else []
    table = inquiry.table(["time", "event", "details"], _timeline(inquiry, order))
    return Answer(sentences, table, notes, order["id"])


def _cause(inquiry: Inquiry, order: Result, signal: Result) -> str:
    """The evidence is told from the order's own rows, since the server words its own only in English."""
    words, currency = inquiry.words, order["currency"]
    paid, failed = (
        [words.money(each["amount"], currency) for each in order["payments"] if each["status"] == status]
        for status in ("succeeded", "failed")
    )
    parcel = order["shipments"][-1] if order["shipments"] else {}
    return words.say(
        signal["cause"],
        "causes",
        likely=signal["likely"],
        paid=words.listed(paid),
        paid_count=len(paid),
        failed_count=len(failed),
        code=order["promo_code"],
        updated=words.day(parcel.get("updated_at")),
    )


def _timeline(inquiry: Inquiry, order: Result) -> list[list[str]]:
    """Customers' comments are left out: they are not evidence, and are shown only when asked for."""
    words, rows = inquiry.words, []
    for payment in order["payments"]:
        amount = words.money(payment["amount"], order["currency"])
        rows.append((payment["created_at"], words.label("payment", payment["status"]), amount))
    for parcel in order["shipments"]:
        details = ", ".join(filter(None, (parcel["carrier"], parcel["status"])))
        rows.append((parcel["updated_at"], words.label("event", "delivery_update"), details))
    for event in order["events"]:
        if event["type"] not in ("comment", "payment", "delivery_update"):
            rows.append((event["time"], words.label("event", event["type"]), shorten(event["message"], 80)))
    rows.sort(key=lambda row: row[0] or "")
    return [[words.time(time), name, details] for time, name, details in rows]


def items(inquiry: Inquiry) -> Answer:
    words, order = inquiry.words, the_order(inquiry)
    rows = [
        (
            item["name"] or item["sku"] or words.say("unknown"),
            item["sku"] or "",
            inquiry.quantity(item["quantity"], item["unit"]),
            inquiry.money(item["amount"], order["currency"]),
        )
        for item in order["items"]
    ]
    parts = [
        f"{name} ({quantity.text or words.say('unknown')})" for name, _, quantity, _ in rows[:MOST_NAMED]
    ]
    sentence = words.say(
        "items" if rows else "no_items",
        id=order["id"],
        parts=parts,
        more=order["items_count"] - len(parts),
        total=words.money(order["total"], order["currency"]),
    )
    table = inquiry.table(["product", "sku", "quantity", "amount"], rows)
    return Answer([sentence], table, inquiry.cut_note(len(rows), order["items_count"]), order["id"])


def amount(inquiry: Inquiry) -> Answer:
    words, order = inquiry.words, the_order(inquiry)
    name = OF_ONE_ORDER[inquiry.query.subject]
    figure = {"profit": "profit", "refunded": "refunds"}.get(name, inquiry.query.subject)
    value = words.money(order[name], order["currency"])
    sentence = words.say(
        "order_amount",
        name=words.label("figure", figure),
        id=order["id"],
        value=value,
        total=words.money(order["total"], order["currency"]),
    )
    causes = [_cause(inquiry, order, signal) for signal in order["signals"]]
    notes = [words.say("profit", "definitions")] if figure == "profit" else []
    return Answer([sentence, *causes], None, notes, order["id"])
