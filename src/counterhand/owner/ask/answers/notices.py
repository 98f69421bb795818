"""Which of the server's warnings and data gaps matter to a question, and which go on its first line."""

from counterhand.core.countries import country_code
from counterhand.core.notices import Notice
from counterhand.owner.ask.planning.query import STOCK_LISTS, Query

_PROFITS = ("gross_profit", "margin_percent", "costed_percent", "profit_after_fees")
_FEES = ("fees", "orders_with_fees_percent", "profit_after_fees")
_ORDERS = ("orders", "problems", "order")
# The codes of the notices that matter only to some kinds of question, and those kinds.
_ONLY_FOR = {
    code: subjects
    for codes, subjects in {
        "untracked": STOCK_LISTS,
        "no_rate short_rate": ("reorder", "slow"),
        "adjusted": ("total_sales",),
        "inferred_removal shared_refund": ("returns",),
        "unrecorded_discounts": ("discounts",),
        "unrecorded_shipping": ("shipping", "total_sales"),
        "unrecorded_tax": ("tax", "tax_before_refunds", "total_sales"),
        "unrecorded_tips": ("tips",),
        "no_costs no_profit order_lacks_cost no_stock_value": (*_PROFITS, "stock_value"),
        "some_costs": _PROFITS,
        "no_fees some_fees": _FEES,
        "returning_since": ("returning_orders", "customer_type", "customers", "cohorts", "first_product"),
        "shares": ("shipping", "tax", "tips", "total_sales"),
        "no_payments some_payments order_is_uncovered order_has_no_payment": _ORDERS,
        "no_tracking parcel_is_undated": _ORDERS,
        "no_codes no_discounts": (*_ORDERS, "discounts"),
        "no_stock_counts": ("orders", "problems"),
        "no_events log_is_empty order_has_no_events": ("order", "events", "comments", "problems"),
        "older_than_log": ("order", "events", "comments"),
        "no_order_items": ("items", "units", "net_sales"),
        # A comparison itself says these.
        "earlier_is_cut earlier_starts_before": ("why",),
    }.items()
    for code in codes.split()
}
# Without these the answer would mislead.
_URGENT = {
    *("outside", "no_times", "no_order_times", "no_statuses", "no_such_label", "no_labels"),
    *("compare_needs_start", "compare_outside", "earlier_outside", "earlier_partly_outside"),
    *("no_such_earlier_day", "no_countries", "no_channels", "no_buyers", "no_categories", "no_stock"),
    *("no_rate", "no_costs", "no_profit", "order_lacks_cost", "no_stock_value", "some_costs"),
    *("no_fees", "some_fees", "no_brands", "no_regions", "no_payment_methods", "nothing_listed"),
    *("outlet_ends", "unrecorded_discounts", "unrecorded_shipping", "unrecorded_tax", "unrecorded_tips"),
}


def matters(message: str, query: Query) -> bool:
    if not isinstance(message, Notice) or message.remedy == "may_be_hidden":
        return True
    is_of_a_country = message.code == "no_such_label" and message.values["dimension"] == "country"
    if is_of_a_country and country_code(str(query.filters["country"])):
        # The answer names the country, and other countries' codes are no help.
        return False
    return message.code not in _ONLY_FOR or bool(
        {query.subject, *query.beside, *query.by, *query.filters} & {*_ONLY_FOR[message.code]}
    )


def is_urgent(message: str, query: Query) -> bool:
    if not isinstance(message, Notice):
        return False
    if message.code in ("starts_before", "outlet_begins"):
        return len(query.ranges) > 1
    if message.code in ("no_refunds", "only_whole_returns") and query.subject in ("refunds", "returns"):
        return True
    return message.code in _URGENT or message.remedy == "may_be_hidden"
