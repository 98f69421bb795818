"""DBHub and Toolbox over stdio: as they come, or with curated tools that sum orders."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from benchmarks.processes import Stdio, over_stdio

PEERS = ("DBHub", "Toolbox")

LINE_CENTS = "round(i.quantity * round(i.unit_price * 100) / CASE p.unit WHEN 'g' THEN 100.0 ELSE 1 END)"
# In cents. It leaves out profit, statuses and signals, which our summary gives as well.
SUMMARY = f"""
WITH sums AS MATERIALIZED (
    SELECT status, round((delivery_cost - discount) * 100) + (
        SELECT total({LINE_CENTS}) FROM order_items i JOIN products p ON p.id = i.product_id
        WHERE order_id = o.id
    ) AS total,
    (SELECT total(round(amount * 100)) FROM payments WHERE order_id = o.id AND status = 'succeeded') AS paid,
    (SELECT total(round(amount * 100)) FROM payments WHERE order_id = o.id AND status = 'refunded') AS back
    FROM orders o WHERE created_at >= ? AND created_at < ?
)
SELECT count(*) AS orders_count, CAST(total(total) AS INTEGER) AS ordered,
    CAST(total(back) AS INTEGER) AS refunded,
    CAST(total(
        CASE WHEN status IN ('paid', 'shipped', 'delivered')
        THEN total - max(min(back - max(paid - total, 0), total), 0) END
    ) AS INTEGER) AS revenue
FROM sums
"""
_SOLD = """
WITH span (since, until) AS (SELECT ?, ?),
sold AS (
    SELECT o.id, {key} AS key, o.discount * 100 AS discount, o.delivery_cost * 100 AS delivery, 1 AS is_sale,
        0 AS refund
    FROM span, orders o WHERE created_at >= since AND created_at < until AND paid_at NOT NULL AND {orders}
    UNION ALL
    SELECT o.id, {refund_key}, o.discount * 100, o.delivery_cost * 100, 0, r.amount * 100
    FROM span, payments r CROSS JOIN orders o ON o.id = r.order_id
    WHERE r.status = 'refunded' AND r.created_at >= since AND r.created_at < until AND {orders}
        AND (SELECT count(*) FROM payments WHERE order_id = o.id AND status = 'succeeded') = 1
    UNION ALL
    SELECT o.id, {cancellation_key}, o.discount * 100, o.delivery_cost * 100, 0, NULL
    FROM span, orders o WHERE status = 'cancelled' AND closed_at >= since AND closed_at < until
        AND paid_at NOT NULL AND {orders}
        AND NOT EXISTS (SELECT 1 FROM payments WHERE order_id = o.id AND status = 'refunded')
)"""
_UNITS = "i.quantity / CASE p.unit WHEN 'g' THEN 100.0 ELSE 1 END"
_LINES = "sold s CROSS JOIN order_items i ON i.order_id = s.id JOIN products p ON p.id = i.product_id"
_SUMS = """
    total(units * is_sale) AS units, total(amount * is_sale) AS gross_sales,
    total(discount * amount / goods * is_sale) AS discounts,
    total(coalesce(refund / (goods - discount + delivery), 1) * (goods - discount) * amount / goods)
        AS returns,
    total(cost * is_sale) AS cost"""


def _by_orders(key: str, orders: str = "TRUE") -> str:
    """The figures of our groups, in cents. `key` may name the `{time}` of a sale or a return."""
    times = {"key": "o.created_at", "refund_key": "r.created_at", "cancellation_key": "closed_at"}
    sold = _SOLD.format(orders=orders, **{name: key.format(time=time) for name, time in times.items()})
    sums = ", ".join(
        f"(SELECT total({value}) FROM order_items i JOIN products p ON p.id = product_id "
        f"WHERE order_id = s.id) AS {name}"
        for name, value in {
            "amount": LINE_CENTS,
            "units": _UNITS,
            "cost": f"{_UNITS} * unit_cost * 100",
        }.items()
    )
    return f"""{sold}, summed AS MATERIALIZED (SELECT *, {sums} FROM sold s)
        SELECT key, total(is_sale) AS orders, {_SUMS}
        FROM (SELECT *, amount AS goods FROM summed) GROUP BY key"""


def _by_goods(key: str, orders: str = "TRUE", goods: str = "TRUE") -> str:
    """The same for groups of goods, or for only some goods. Shares are not rounded."""
    if goods != "TRUE":
        orders = (
            f"o.id IN (SELECT order_id FROM products p JOIN order_items ON product_id = p.id WHERE {goods})"
        )
    sold = _SOLD.format(orders=orders, key="0", refund_key="0", cancellation_key="0")
    return f"""{sold}, lines AS (
            SELECT s.id, discount, delivery, is_sale, refund, {key} AS key, {goods} AS is_chosen,
                {LINE_CENTS} AS amount, {_UNITS} AS units, {_UNITS} * unit_cost * 100 AS cost,
                total({LINE_CENTS}) OVER (PARTITION BY s.id, is_sale) AS goods
            FROM {_LINES}
        )
        SELECT key, count(DISTINCT CASE WHEN is_sale THEN id END) AS orders, {_SUMS}
        FROM lines WHERE is_chosen GROUP BY key ORDER BY gross_sales DESC LIMIT 100"""


_MONTH, _PRODUCT, _IN_US = "substr({time}, 1, 7)", "coalesce(p.group_name, p.sku)", "o.country = 'US'"
# For each report, the arguments of our `sales_report`, and the peer's statement.
REPORTS: dict[str, tuple[dict[str, str], str]] = {
    "totals": ({}, _by_orders("''")),
    "by_month": ({"group_by": "month"}, _by_orders(_MONTH)),
    "by_country": ({"group_by": "country"}, _by_orders("o.country")),
    "by_product": ({"group_by": "product"}, _by_goods(_PRODUCT)),
    "by_category": ({"group_by": "category"}, _by_goods("p.category")),
    "by_month_in_one_country": ({"group_by": "month", "country": "US"}, _by_orders(_MONTH, _IN_US)),
    "by_product_in_one_country": ({"group_by": "product", "country": "US"}, _by_goods(_PRODUCT, _IN_US)),
    "by_product_in_one_category": (
        {"group_by": "product", "category": "Camping"},
        _by_goods(_PRODUCT, goods="p.category = 'Camping'"),
    ),
    "one_product": ({"product": "TEA-OOLONG"}, _by_goods("''", goods="p.sku = 'TEA-OOLONG'")),
}
_STOCK = """
SELECT sku, name, stock, stock * cost AS value, units, last_sold_at FROM products LEFT JOIN (
    SELECT product_id AS id, total(quantity) AS units, max(created_at) AS last_sold_at
    FROM orders o CROSS JOIN order_items ON order_id = o.id
    WHERE created_at >= ? AND created_at < ? AND paid_at NOT NULL AND status != 'cancelled' GROUP BY 1
) USING (id) ORDER BY stock DESC LIMIT 20"""
# Returns are left out, which our cohorts have.
_COHORTS = f"""
WITH sold AS MATERIALIZED (
    SELECT customer_id AS buyer, created_at, min(created_at) OVER (PARTITION BY customer_id) AS first,
        (SELECT total({LINE_CENTS}) FROM order_items i JOIN products p ON p.id = product_id
        WHERE order_id = o.id) - discount * 100 AS net
    FROM orders o WHERE paid_at NOT NULL
)
SELECT substr(first, 1, 7) AS cohort, substr(created_at, 1, 7) AS month, count(DISTINCT buyer) AS active,
    total(net) AS net
FROM sold WHERE first >= ? AND first < ? GROUP BY 1, 2"""
# `explain_change` tries these and four more. A peer's model would call each for both ranges.
DRIVERS = {
    "by_product": REPORTS["by_product"][1],
    "by_category": REPORTS["by_category"][1],
    "by_country": REPORTS["by_country"][1],
    "by_variant": _by_goods("p.sku"),
    **{f"by_{column}": _by_orders(f"o.{column}") for column in ("promo_code", "channel", "region")},
}
_STATEMENTS = {"summary": SUMMARY, "units": _STOCK, "cohorts": _COHORTS, **DRIVERS} | {
    name: sql for name, (_, sql) in REPORTS.items()
}
_INDEXES = """
PRAGMA journal_mode = DELETE;
CREATE INDEX orders_covered ON orders (created_at, status, delivery_cost, discount, paid_at, country);
CREATE INDEX items_by_product ON order_items (product_id, order_id);
CREATE INDEX items_covered ON order_items (order_id, product_id, quantity, unit_price, unit_cost);
CREATE INDEX payments_covered ON payments (order_id, status, amount);
CREATE INDEX refunds_by_time ON payments (status, created_at, order_id, amount);
CREATE INDEX cancelled_by_time ON orders (closed_at, paid_at) WHERE status = 'cancelled';
ANALYZE;
"""
_PARAMETERS = [{"name": name, "type": "string", "description": "A UTC time."} for name in ("since", "until")]


def well_indexed(source: Path) -> Path:
    if not (copy := source.with_name("indexed.db")).exists():
        shutil.copyfile(source, copy)
        with closing(sqlite3.connect(copy)) as database:
            database.executescript(_INDEXES)
    return copy


@contextmanager
def sql_peer(bench: Bench, name: str, database: Path, *, is_curated: bool) -> Iterator[Stdio]:
    configured = _dbhub if name == "DBHub" else _toolbox
    with over_stdio(
        configured(bench, database, is_curated), SQLITE_DATABASE=f"file:{database}?mode=ro"
    ) as server:
        yield server


def rows_with(result: Any, column: str) -> Iterator[dict[str, Any]]:
    """Yield the rows that have this column. Each peer wraps its rows in its own way."""
    if isinstance(result, dict) and column in result:
        yield result
    elif isinstance(result, dict | list):
        for inner in result.values() if isinstance(result, dict) else result:
            yield from rows_with(inner, column)


def _dbhub(bench: Bench, database: Path, is_curated: bool) -> list[object]:
    tables = [("sources", {"id": "shop", "dsn": f"sqlite:///{database}"})]
    for name, statement in _STATEMENTS.items() if is_curated else ():
        tables += [
            ("tools", {"name": name, "description": "Sums.", "source": "shop", "statement": statement})
        ]
        tables += [("tools.parameters", parameter) for parameter in _PARAMETERS]
    settings = bench.scratch / "dbhub.toml"
    settings.write_text(
        "".join(
            f"[[{table}]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
            for table, values in tables
        )
    )
    program = bench.peers / "node/node_modules/.bin/dbhub"
    return [bench.peers / "conda/bin/node", program, "--transport", "stdio", "--config", settings]


def _toolbox(bench: Bench, database: Path, is_curated: bool) -> list[object]:
    tool = {"kind": "sqlite-sql", "source": "shop", "description": "Sums.", "statement": SUMMARY}
    settings = bench.scratch / "toolbox.yaml"
    source = {"kind": "sqlite", "database": f"file:{database}?mode=ro"}
    settings.write_text(
        json.dumps({"sources": {"shop": source}, "tools": {"summary": tool | {"parameters": _PARAMETERS}}})
    )
    # The Go program itself, without the Python script that the package puts before it.
    (program,) = bench.peers.glob("toolbox/lib/*/site-packages/toolbox_server/bin/toolbox")
    program.chmod(0o755)
    tools = ["--config", settings] if is_curated else ["--prebuilt", "sqlite"]
    return [program, *tools, "--stdio", "--disable-version-check", "--disable-reload"]
