"""Searching the event log and customers' comments."""

from counterhand.core.text import shorten
from counterhand.owner.ask.answers.inquiry import MOST_NAMED, Answer, Inquiry

_MOST_WORDS = 3


def events(inquiry: Inquiry) -> Answer:
    query, words, days = inquiry.query, inquiry.words, inquiry.query.days
    if query.rank != "newest":
        inquiry.only("text", "order", "dates")
    order = query.text_of("order")
    text = query.text_of("text") or ("comment" if query.subject == "comments" else None)
    dates = {"date_from": days.first and str(days.first), "date_to": days.last and str(days.last)}
    # "Birthday gifts" should find "gift". The answer says which words were sought.
    singulars = [word.removesuffix("s") for word in reversed((text or "").split()) if len(word) > 3]
    for spelling in dict.fromkeys([text, *singulars[:_MOST_WORDS]]):
        found = inquiry.call("search_events", query=spelling, order_id=order, **dates, limit=50)
        if found["matched_count"]:
            text = spelling
            break
    rows, count = found["events"], found["matched_count"]
    said = {"text": text and words.label("event", text), "order": order, "scope": words.days(days)}
    if not rows:
        return Answer([words.say("no_events", **said)], order=order)
    ids = list(dict.fromkeys(row["order_id"] for row in rows if row["order_id"]))
    is_whole = len(ids) <= MOST_NAMED and not found["truncated"]
    latest = next((row for row in rows if row["type"] == "comment"), rows[0])
    kind = words.label("event", latest["type"])
    sentences = [
        words.say("events", **said, count=count, ids=ids if is_whole and not order else []),
        words.say(
            "latest_event",
            type=", ".join(filter(None, (kind, latest["order_id"]))),
            message=latest["message"],
        ),
    ]
    cells = [
        [
            words.time(row["time"]),
            row["order_id"] or "",
            words.label("event", row["type"]),
            shorten(row["message"], 80),
        ]
        for row in rows[: inquiry.row_count()]
    ]
    table = inquiry.table(["time", "order", "event", "details"], cells)
    return Answer(sentences, table, inquiry.cut_note(len(cells), count), order=order or latest["order_id"])
