"""Counting buyers. Nothing here returns a buyer's number."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from sqlite3 import Row

from counterhand.core.periods import TimeRange
from counterhand.snapshots.orders.metrics.query import in_range
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import NO_TIME

LAPSED_AFTER = timedelta(days=90)


class Customers:
    """The buyers of these outlets, or of all if that is None.

    Net sales are those in the shop's currency, and `own_customers` are the buyers who paid in it.
    """

    def __init__(self, reader: OrdersReader, span: TimeRange, outlets: Sequence[object] | None) -> None:
        self._reader, self._span = reader, span
        self._parameters = {"outlets": json.dumps(outlets), "currency": reader.metadata.currency}
        self._is_of_outlets = (
            "TRUE" if outlets is None else "outlet IN (SELECT value FROM json_each(:outlets))"
        )
        # `number` is that of the row with the least time, which is the buyer's first order.
        self._common = f"""
            entries AS NOT MATERIALIZED (
                SELECT *, iif(currency = :currency, net, 0) AS own_net FROM buyer_entries
                WHERE time > {NO_TIME} AND {self._is_of_outlets}
            ), firsts AS (
                SELECT buyer, min(time) AS first, number, count(*) AS orders FROM entries WHERE is_order
                GROUP BY buyer
            )"""

    def summary(self, end: datetime) -> Row:
        """`end` is that of the range, or of the data if that is earlier."""
        is_in, lapsed_before = in_range("time", self._span), int((end - LAPSED_AFTER).timestamp())
        return self._rows(f""",
            buyers AS (
                SELECT buyer, min(time) FILTER (WHERE is_order) AS first,
                    count(*) FILTER (WHERE is_order) AS ever,
                    max(time) FILTER (WHERE is_order AND time < {end.timestamp()}) AS last,
                    count(*) FILTER (WHERE is_order AND {is_in}) AS orders,
                    total(own_net) FILTER (WHERE {is_in}) AS net,
                    max(is_order AND currency = :currency AND {is_in}) AS paid_in_own
                FROM entries GROUP BY buyer
            ), seconds AS (
                SELECT first, (
                    SELECT time FROM entries e WHERE e.buyer = b.buyer AND is_order
                    ORDER BY time LIMIT 1 OFFSET 1
                ) AS second
                FROM buyers b WHERE orders AND ever > 1
            )
            SELECT count(*) FILTER (WHERE orders) AS customers,
                count(*) FILTER (WHERE orders AND {in_range("first", self._span)}) AS new_customers,
                count(*) FILTER (WHERE orders > 1) AS repeat_customers,
                count(*) FILTER (WHERE last < {lapsed_before}) AS lapsed_customers,
                total(net) FILTER (WHERE paid_in_own) AS net,
                count(*) FILTER (WHERE paid_in_own) AS own_customers,
                (
                    SELECT median_of(group_concat(second - first)) FROM seconds
                    WHERE {in_range("second", self._span)}
                ) AS seconds_to_second_order
            FROM buyers
        """)[0]

    def cohorts(self) -> list[Row]:
        """Return the buyers and sales of each month, by the month of their first order in the range."""
        return self._rows(f"""
            SELECT month_of(first / 900) AS cohort, month_of(time / 900) AS month,
                count(DISTINCT buyer) FILTER (WHERE is_order) AS active, sum(own_net) AS net,
                count(*) FILTER (
                    WHERE is_order AND entries.number = firsts.number AND currency = :currency
                ) AS own_customers
            FROM firsts CROSS JOIN entries USING (buyer)
            WHERE time >= first AND {in_range("first", self._span)} GROUP BY 1, 2
        """)

    def first_products(self) -> list[Row]:
        """Return each product in the range's first orders, with how many bought it then and came back."""
        return self._rows(f""",
            first_goods AS (
                SELECT DISTINCT f.number, f.orders, v.product, v.product_name
                FROM firsts f CROSS JOIN item_rows USING (number)
                CROSS JOIN goods g ON g.id = goods CROSS JOIN variants v ON v.id = g.variant
                WHERE {in_range("first", self._span)}
            )
            SELECT product_name AS name, count(*) AS customers, sum(orders > 1) AS came_back
            FROM first_goods GROUP BY product ORDER BY customers DESC, name
        """)

    def orders_without_buyer(self) -> int:
        conditions = (
            f"is_order AND is_repeat IS NULL AND {self._is_of_outlets} AND {in_range('time', self._span)}"
        )
        return int(self._rows(f"SELECT count(*) FROM ledger_orders WHERE {conditions}")[0][0])

    def _rows(self, statement: str) -> list[Row]:
        return self._reader.database.execute(f"WITH {self._common} {statement}", self._parameters).fetchall()
