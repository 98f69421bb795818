"""Every figure and dimension. The tools' arguments and results, the console and the manual derive from these.

To add one, write it here and give it its labels in `locales/`. Its SQL may name the tables of its grain.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from counterhand.core.countries import country_code, country_name
from counterhand.core.periods import WEEKDAYS, week_start
from counterhand.core.regions import region_name
from counterhand.snapshots.orders.model import CAUSES, STATUSES
from counterhand.snapshots.orders.storage import AMOUNTS_OF_ORDERS

# What a figure or a dimension is a fact about, and where `query.py` finds that:
#   entry  a sale or a return of an order: `e` is `ledger_orders`
#   line   a line of an entry: `e` is `ledger_lines`, or `ledger_orders` with its sums; `v` is `variants`
#   order  a whole order, by its status today: `e` is `order_rows`
#   item   a line of a whole order that counts as revenue: also `item_rows`, and `g` is `goods`
#   any    something that all of them have, such as a time
Grain = Literal["entry", "line", "order", "item", "any"]
# Money is in the currency's smallest unit. A null is shown as 0, unless the figure `can_be_unknown`.
Unit = Literal["money", "count", "quantity", "percent", "duration", "other"]


@dataclass(frozen=True)
class Figure:
    name: str
    unit: Unit
    grain: Grain
    sql: str
    description: str = ""
    can_be_unknown: bool = False
    # The code of the notice that says what the source lacks, if the figure is unknown for that reason.
    needs: str = ""
    # Whether a report's groups have it unasked.
    is_in_groups: bool = False
    # For a figure that cannot be added up over lines, since an order with two would count twice.
    sql_over_lines: str = ""

    @property
    def is_sum(self) -> bool:
        """With no sales a sum is 0, and an average, a share or a median is not known."""
        return self.unit in ("money", "count", "quantity") and not self.name.startswith("average_")


@dataclass(frozen=True)
class Dimension:
    name: str
    grain: Grain
    # The value that rows are grouped and filtered by. A blank is not known.
    sql: str
    # Of its filter. Without one, the dimension is no filter.
    description: str = ""
    # The code of the notice that says what the source lacks, if no value is known.
    needs: str = ""
    # A group's key, if that is not the value, and its name, if that is not its key.
    key_sql: str = ""
    name_sql: str = ""
    name_of: Callable[[str], str] = str
    # Its filter's condition, if that is not that it has one of the `{values}`.
    filter_sql: str = ""
    # Turns what somebody typed into a key, where letter case is not the only difference.
    key_of_typed: Callable[[str], str | None] = str
    # Whether a value may be several, set apart by commas.
    is_list: bool = False
    # For a unit of the calendar, the key of a moment in the shop's zone. It also takes the weekday that the
    # shop's weeks start on, where Monday is 0.
    key_at: Callable[[datetime, int], str] | None = None
    # Whether it cuts time into runs of whole days, as months do and weekdays do not.
    is_period: bool = False


def _percent(part: str, whole: str) -> str:
    return f"iif({whole} > 0, round(1000.0 * {part} / {whole}) / 10, NULL)"


def _calendar(
    name: str,
    key_at: Callable[[datetime, int], str],
    name_of: Callable[[str], str] = str,
    *,
    is_period: bool = True,
) -> Dimension:
    """Define a unit of the calendar. Its SQL counts quarter hours, since every zone's hours begin on one."""
    sql = f"{name}_of({{time}} / 900)"
    return Dimension(name, "any", sql, name_of=name_of, key_at=key_at, is_period=is_period)


def _recorded(column: str) -> str:
    """Return the SQL of a sum that is null if no order's source records it, and 0 if there is no order."""
    return f"iif(count(*), sum({column}), 0)"


def _spelled(column: str) -> str:
    return f"(SELECT text FROM spellings s WHERE s.key = {column})"


_NET = "(sum(e.gross) - total(e.discounts) - sum(e.returns))"
_NET_OF_ROW = "(e.gross - ifnull(e.discounts, 0) - e.returns)"
_OF_ORDERS = "FILTER (WHERE e.is_order)"

# Sales, as a shop's dashboard counts them. `sales_report` gives these.
SALES_FIGURES = {each.name: each for each in (
    Figure("orders", "count", "line", "sum(e.is_order)", "Placed in the range. An order counts in each "
           "group that it has a line in.", is_in_groups=True,
           sql_over_lines=f"count(DISTINCT number) {_OF_ORDERS}"),
    Figure("units", "quantity", "line", "total(e.units)",
           "Ordered, whether or not returned. 100 g count as one.", is_in_groups=True),
    Figure("gross_sales", "money", "line", "sum(e.gross)",
           "Quantity times price, without tax, tips or gift cards.", is_in_groups=True),
    Figure("discounts", "money", "line", _recorded("e.discounts"),
           "A line's own, and its share of the order's.",
           can_be_unknown=True, needs="unrecorded_discounts", is_in_groups=True),
    Figure("returns", "money", "line", "sum(e.returns)",
           "The goods' part of refunds and cancellations, on their own day.", is_in_groups=True),
    Figure("net_sales", "money", "line", _NET, "Gross sales less discounts and returns.", is_in_groups=True),
    Figure("shipping", "money", "entry", _recorded("e.shipping"), "Charged to customers, less refunds.",
           can_be_unknown=True, needs="unrecorded_shipping"),
    Figure("tax", "money", "entry", _recorded("e.tax"), "Charged, less refunds.",
           can_be_unknown=True, needs="unrecorded_tax"),
    Figure("tax_before_refunds", "money", "entry", _recorded("e.tax * e.is_order"), "As it was charged.",
           can_be_unknown=True, needs="unrecorded_tax"),
    Figure("tips", "money", "entry", _recorded("e.tips"), "Given, less refunds.",
           can_be_unknown=True, needs="unrecorded_tips"),
    Figure("adjustments", "money", "entry", "sum(e.adjustments)",
           "What orders' totals hold beyond their stated parts, such as duties."),
    Figure("total_sales", "money", "entry", " + ".join([_NET, *(f"total(e.{n})" for n in AMOUNTS_OF_ORDERS)]),
           "Net sales, shipping, tax, tips and adjustments."),
    Figure("gift_cards_sold", "money", "entry", "sum(e.gift_cards)",
           "Less refunds. They are in no other figure until they are spent."),
    Figure("average_order_value", "money", "entry",
           "round(1.0 * (sum(e.gross) - total(e.discounts)) / sum(e.is_order))",
           "Gross sales less discounts, for each order.", can_be_unknown=True),
    Figure("gross_profit", "money", "line", "sum(e.profit)",
           "Net sales less cost, of the lines that have a cost. It is before fees.",
           can_be_unknown=True, needs="no_profit", is_in_groups=True),
    Figure("margin_percent", "percent", "line", _percent("sum(e.profit)", "sum(e.costed)"),
           "Gross profit, as a share of the net sales that it covers.", can_be_unknown=True),
    Figure("costed_percent", "percent", "line", _percent("coalesce(sum(e.costed), 0)", _NET),
           "The share of net sales that the profit covers.", can_be_unknown=True),
    Figure("fees", "money", "entry", _recorded("e.fees"), "Payment fees, of the orders that have them.",
           can_be_unknown=True, needs="no_fees"),
    Figure("orders_with_fees_percent", "percent", "entry",
           _percent(f"count(e.fees) {_OF_ORDERS}", "sum(e.is_order)"),
           "The share of `orders` that `fees` covers.", can_be_unknown=True),
    Figure("profit_after_fees", "money", "entry", "sum(e.profit) - sum(e.fees)", "Gross profit less fees.",
           can_be_unknown=True),
    Figure("hours_to_ship", "duration", "entry",
           f"round(median_of(group_concat(minutes_to_ship) {_OF_ORDERS}) / 60.0, 1)",
           "The median time from order to shipping.", can_be_unknown=True),
    Figure("refunded_orders", "count", "entry", f"sum(has_refund) {_OF_ORDERS}",
           "Of `orders`, those with any refund."),
    Figure("returning_orders", "count", "entry", f"iif(sum(e.is_order), sum(is_repeat) {_OF_ORDERS}, 0)",
           "Of `orders`, those whose buyer has an earlier one.", can_be_unknown=True),
)}  # fmt: skip

CALENDAR = {each.name: each for each in (
    _calendar("day", lambda at, _: f"{at:%Y-%m-%d}"),
    _calendar("week", lambda at, first_weekday: str(week_start(at.date(), first_weekday)),
              lambda first: f"{first} to {date.fromisoformat(first) + timedelta(6)}"),
    _calendar("month", lambda at, _: f"{at:%Y-%m}"),
    _calendar("quarter", lambda at, _: f"{at:%Y}-Q{(at.month + 2) // 3}"),
    _calendar("year", lambda at, _: f"{at:%Y}"),
    _calendar("weekday", lambda at, _: WEEKDAYS[at.weekday()].title(), is_period=False),
    _calendar("hour", lambda at, _: f"{at:%H}", is_period=False),
)}  # fmt: skip
PERIODS = {name: each for name, each in CALENDAR.items() if each.is_period}

SALES_DIMENSIONS = CALENDAR | {each.name: each for each in (
    Dimension("product", "line", "v.product", "A SKU, or words of a name.", name_sql="v.product_name"),
    Dimension("variant", "line", "v.key", "One variant's key.", name_sql="v.name"),
    Dimension("category", "line", "v.category", "Only this category.", needs="no_categories"),
    Dimension("brand", "line", "v.brand", "Only this brand.", needs="no_brands"),
    Dimension("outlet", "entry", "outlet", "Such as etsy."),
    Dimension("country", "entry", "country", "Such as FR.", needs="no_countries",
              name_of=country_name, key_of_typed=country_code),
    Dimension("region", "entry", "region", "Such as US-CA.", needs="no_regions", name_of=region_name),
    Dimension("payment_method", "entry", "payment_method", "Such as PayPal.", needs="no_payment_methods",
              key_sql=_spelled("payment_method")),
    Dimension("channel", "entry", "channel", "Such as web.", needs="no_channels",
              key_sql=_spelled("channel")),
    Dimension("promo_code", "entry", "promo_code", "Only this discount code.",
              key_sql=_spelled("promo_code"), is_list=True),
    Dimension("customer_type", "entry",
              "CASE is_repeat WHEN 1 THEN 'returning' WHEN 0 THEN 'new' ELSE '' END",
              "new or returning.", needs="no_buyers"),
)}  # fmt: skip
SALES_FILTERS = {name: each for name, each in SALES_DIMENSIONS.items() if each.description}

# Whole orders, which `summary_stats` gives. Each figure is a sum, so that it can be stored for each day.
ORDER_FIGURES = {each.name: each for each in (
    Figure("orders_count", "count", "order", "count(*)"),
    Figure("ordered", "money", "order", "sum(total)"),
    Figure("revenue", "money", "order", "sum(revenue)"),
    Figure("unpaid", "money", "order", "sum(unpaid)"),
    Figure("refunded", "money", "order", "sum(refunded)"),
    Figure("profit", "money", "order", "sum(profit)", can_be_unknown=True),
    Figure("profit_orders", "count", "order", "count(profit)"),
    Figure("with_total", "count", "order", "count(total)"),
    Figure("with_revenue", "count", "order", "count(revenue)"),
    *(Figure(f"is_{each}", "count", "order", f"sum(status = '{each}')") for each in STATUSES),
    *(Figure(each, "count", "order", f"sum(causes >> {bit} & 1)") for bit, each in enumerate(CAUSES)),
)}  # fmt: skip
ORDER_DIMENSIONS = PERIODS | {
    name: Dimension(name, "order", f"coalesce({name}, '')", is_list=name == "promo_code")
    for name in ("carrier", "status", "promo_code")
}
# These only filter lists of orders.
ORDER_LABELS = {
    name: replace(SALES_DIMENSIONS[name], grain="order", sql=f"coalesce({name}, '')")
    for name in ("outlet", "country")
}

# The lines of whole orders, before discounts, refunds and fees.
ITEM_FIGURES = {each.name: each for each in (
    Figure("orders_count", "count", "item", "count(DISTINCT number)"),
    Figure("quantity", "quantity", "item", "iif(min(unit) = max(unit), sum(quantity), NULL)",
           can_be_unknown=True),
    Figure("unit", "other", "item", "iif(min(unit) = max(unit) AND count(quantity), min(unit), NULL)"),
    Figure("revenue", "money", "item", "total(amount)"),
    Figure("profit", "money", "item", "iif(count(cost) = count(*), sum(amount - cost), NULL)",
           can_be_unknown=True),
)}  # fmt: skip
ITEM_DIMENSIONS = {
    "product": Dimension(
        "product",
        "item",
        "coalesce(g.key, '')",
        name_sql="coalesce((SELECT name FROM variants v WHERE v.key = g.key), min(g.name))",
    ),
    "category": Dimension("category", "item", "coalesce(g.category, '')"),
}

# The reports use these, and offer none of them to a caller.
CURRENCY = Dimension("currency", "any", "e.currency")
ORDER_NUMBER = Dimension("order_number", "order", "number")
VARIANT_ID = Dimension("variant_id", "line", "v.id")
# Its values are variants' IDs. It keeps the other lines of the orders that hold one of them.
BOUGHT_WITH = Dimension(
    "bought_with",
    "line",
    "v.id",
    filter_sql="""v.id NOT IN {values} AND number IN (
        SELECT number FROM goods CROSS JOIN ledger_lines ON goods = goods.id
        WHERE variant IN {values} AND is_order
    )""",
)
# A sum's variance, if its rows come at random, is the sum of their squares.
SQUARES = Figure("squares", "other", "line", f"total(1.0 * {_NET_OF_ROW} * {_NET_OF_ROW})")
ROWS = Figure("row_count", "count", "any", "count(*)")
FIRST_TIME = Figure("first_time", "other", "any", "min({time})")
COSTED_SALES = Figure("costed_sales", "money", "line", "sum(e.costed)")
UNITS_KEPT = Figure("units_kept", "quantity", "line", "total(e.units) FILTER (WHERE NOT is_cancelled)")
LAST_SALE = Figure("last_sale", "other", "line", "max(e.time) FILTER (WHERE e.is_order AND NOT is_cancelled)")
