"""How many customers there are, and who comes back."""

from datetime import date

from counterhand.owner.ask.answers.inquiry import Answer, Cell, Inquiry, Number, Result

_MONTHS_SHOWN = 6


def summary(inquiry: Inquiry) -> Answer:
    words, report = inquiry.words, _report(inquiry, "summary")
    if not (counts := report.get("summary")) or not counts["customers"]:
        return _none(inquiry)
    days = counts["median_days_to_second_order"]
    sentence = words.say(
        "customers",
        scope=inquiry.scope(inquiry.query.days),
        **{name: words.number(value) for name, value in counts.items() if name.endswith("customers")},
        has_range=bool(inquiry.query.ranges),
        rate=words.percent(counts["repeat_rate_percent"]),
        days="" if days is None else words.number(days),
        worth=words.money(counts["net_sales_per_customer"], report["currency"]),
    )
    return Answer([sentence])


def cohorts(inquiry: Inquiry) -> Answer:
    words, found = inquiry.words, _report(inquiry, "cohorts").get("cohorts")
    if not found:
        return _none(inquiry)
    months = range(
        1, max(len(each["active"]) for each in found) if inquiry.wants_every_row else _MONTHS_SHOWN + 1
    )
    rows: list[list[Cell]] = [
        [
            words.month(date.fromisoformat(f"{each['month']}-01")),
            inquiry.quantity(each["customers"]),
            *(inquiry.quantity(dict(enumerate(each["active"])).get(month)) for month in months),
        ]
        for each in found
    ]
    table = inquiry.table(["month", "customers", *(f"+{month}" for month in months)], rows)
    return Answer([words.say("cohorts", scope=inquiry.scope(inquiry.query.days))], table)


def first_products(inquiry: Inquiry) -> Answer:
    words, report = inquiry.words, _report(inquiry, "first_product")
    if not report.get("products"):
        return _none(inquiry)
    if inquiry.query.rank != "top":
        inquiry.only("outlet", "dates")
    best = report.get("highest_repeat_rate") or {}
    sentence = words.say(
        "first_product" if best else "too_few_customers",
        scope=inquiry.scope(inquiry.query.days),
        name=best.get("name"),
        rate=words.percent(best.get("repeat_rate_percent", 0)),
    )
    rows = [
        [each["name"], inquiry.quantity(each["customers"]), Number(words.percent(rate), str(rate))]
        for each in report["products"][: inquiry.row_count()]
        for rate in [each["repeat_rate_percent"]]
    ]
    table = inquiry.table(["product", "customers", "came_back"], rows)
    return Answer(
        [sentence], table, inquiry.cut_note(len(rows), report["matched_count"]), product=best.get("name")
    )


def _report(inquiry: Inquiry, view: str) -> Result:
    return inquiry.call("customer_report", inquiry.query.days, view=view, limit=100, **inquiry.query.filters)


def _none(inquiry: Inquiry) -> Answer:
    return Answer([inquiry.words.say("no_customers", scope=inquiry.scope(inquiry.query.days))])
