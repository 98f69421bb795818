"""The bytes that a model reads, and writes, to answer five of an owner's questions.

A peer's model is taken to look at the schema once, and then to write each query right at the first try.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.bench import Bench, Row
from benchmarks.processes import Stdio, our_server
from benchmarks.sql_peers import LINE_CENTS, PEERS, SUMMARY, sql_peer, well_indexed

Call = tuple[str, dict[str, Any]]

_MAY = {"since": "2026-05-01", "until": "2026-05-31"}
_IN_MAY = "o.created_at >= '2026-05-01' AND o.created_at < '2026-06-01'"
_LINES = "order_items i JOIN products p ON p.id = i.product_id"
_SCHEMA: dict[str, Call] = {
    "DBHub": ("search_objects", {"object_type": "table", "detail_level": "full"}),
    "Toolbox": ("list_tables", {}),
}
_CHARGED_TWICE = f"""
SELECT o.id FROM orders o JOIN payments m ON m.order_id = o.id GROUP BY o.id
HAVING sum(m.status = 'succeeded') > 1
AND round(total(amount * ((m.status = 'succeeded') - (m.status = 'refunded')) * 100))
    > round((delivery_cost - discount) * 100)
    + (SELECT total({LINE_CENTS}) FROM {_LINES} WHERE order_id = o.id)
"""


def _questions(order: str) -> dict[str, tuple[Call, list[str]]]:
    story = [
        f"SELECT * FROM orders WHERE id = {order}",
        f"SELECT sku, name, unit, quantity, unit_price FROM {_LINES}",
    ]
    story[1] += f" WHERE order_id = {order}"
    story += [
        f"SELECT * FROM {table} WHERE order_id = {order}" for table in ("payments", "shipments", "events")
    ]
    best = f"""SELECT sku, name, total({LINE_CENTS}) / 100 AS revenue
        FROM {_LINES} JOIN orders o ON o.id = order_id
        WHERE {_IN_MAY} AND status IN ('paid', 'shipped', 'delivered')
        GROUP BY p.id ORDER BY 3 DESC LIMIT 5"""
    return {
        "a month's revenue": (
            ("summary_stats", _MAY),
            [SUMMARY.replace("created_at >= ? AND created_at < ?", _IN_MAY)],
        ),
        "orders by status": (("summary_stats", {}), ["SELECT status, count(*) FROM orders GROUP BY status"]),
        "best sellers": (("summary_stats", _MAY | {"group_by": "product"}), [best]),
        "double charges": (("list_orders", {"signal": "double_charge"}), [_CHARGED_TWICE]),
        "an order's story": (("get_order", {"order_id": order}), story),
    }


def reading(bench: Bench) -> Iterator[Row]:
    shop = bench.orders(bench.small)
    with our_server("orders", shop.home) as server:
        questions = _questions(server.call("list_orders", signal="double_charge")["orders"][0]["id"])
        ours = {"tools and schema": (_offered(server), 0)}
        ours |= {name: _exchanged(server, [call]) for name, (call, _) in questions.items()}
    theirs = {}
    for peer_name in PEERS:
        with sql_peer(bench, peer_name, well_indexed(shop.source), is_curated=False) as peer:
            schema, asked = _exchanged(peer, [_SCHEMA[peer_name]])
            theirs[peer_name] = {"tools and schema": (_offered(peer) + schema, asked)} | {
                name: _exchanged(peer, [("execute_sql", {"sql": " ".join(sql.split())}) for sql in queries])
                for name, (_, queries) in questions.items()
            }
    for sizes in (ours, *theirs.values()):
        sizes["in all"] = (
            sum(read for read, _ in sizes.values()),
            sum(written for _, written in sizes.values()),
        )
    for name, (read, written) in ours.items():
        beside = "; ".join(
            f"{peer} {sizes[name][0]:,} ({sizes[name][1]:,})" for peer, sizes in theirs.items()
        )
        least = min(sizes[name][0] for sizes in theirs.values())
        yield Row(f"Bytes read (written): {name}", f"{read:,} ({written:,})", beside, f"{read / least:.1f}×")


def _offered(server: Stdio) -> int:
    tools = [
        {field: tool[field] for field in ("name", "description", "inputSchema")} for tool in server.tools
    ]
    return len((server.instructions + json.dumps(tools)).encode())


def _exchanged(server: Stdio, calls: Sequence[Call]) -> tuple[int, int]:
    read = sum(len(text.encode()) for tool, arguments in calls for text in server.texts(tool, **arguments))
    return read, sum(len(json.dumps(call)) for call in calls)
