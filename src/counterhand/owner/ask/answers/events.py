"""Searching the event log and customers' comments."""

from counterhand.core.text import shorten
from counterhand.owner.ask.answers.inquiry import MOST_NAMED, TABLE_ROWS, Answer, Inquiry, Subject


def events(inquiry: Inquiry) -> Answer:
    plan, words, days = inquiry.plan, inquiry.words, inquiry.request.days
    order = plan.order or (
        inquiry.earlier.order if inquiry.request.refers_back and not inquiry.request.ranges else None
    )
    text = plan.text or plan.promo_code or plan.product
    dates = {"date_from": days.first and str(days.first), "date_to": days.last and str(days.last)}
    # Comments are often in English, and "gifts" should find "gift".
    singular = text.removesuffix("s") if text and len(text) > 4 else text
    spellings = [text, plan.text_in_english or text, singular]
    for spelling in dict.fromkeys(spellings):
        found = inquiry.call("search_events", query=spelling, order_id=order, **dates, limit=50)
        if found["matched_count"]:
            text = spelling
            break
    rows, count = found["events"], found["matched_count"]
    said = {
        "text": words.label("event", text) if text == "comment" else text,
        "order": order,
        "scope": words.days(days),
    }
    if not rows:
        return Answer([words.say("no_events", **said)], subject=Subject(order))
    ids = list(dict.fromkeys(row["order_id"] for row in rows if row["order_id"]))
    is_whole = len(ids) <= MOST_NAMED and not found["truncated"]
    latest = next((row for row in rows if row["type"] == "comment"), rows[0])
    sentences = [
        words.say("events", **said, count=count, ids=ids if is_whole and not order else []),
        words.say("latest_event", type=words.label("event", latest["type"]), message=latest["message"]),
    ]
    shown = rows[: plan.limit or TABLE_ROWS]
    cells = [
        [
            words.time(row["time"]),
            row["order_id"] or "",
            words.label("event", row["type"]),
            shorten(row["message"], 80),
        ]
        for row in shown
    ]
    table = inquiry.table(["time", "order", "event", "details"], cells)
    return Answer(
        sentences,
        table,
        inquiry.cut_note(len(shown), count),
        Subject(order or (ids[0] if len(ids) == 1 else None)),
    )
