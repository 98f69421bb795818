"""DBHub and Toolbox over stdio: as they come, or with one curated tool that sums orders."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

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
_INDEXES = """
PRAGMA journal_mode = DELETE;
CREATE INDEX orders_covered ON orders (created_at, status, delivery_cost, discount);
CREATE INDEX items_covered ON order_items (order_id, product_id, quantity, unit_price);
CREATE INDEX payments_covered ON payments (order_id, status, amount);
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


def _dbhub(bench: Bench, database: Path, is_curated: bool) -> list[object]:
    tables = [("sources", {"id": "shop", "dsn": f"sqlite:///{database}"})]
    if is_curated:
        tables += [
            ("tools", {"name": "summary", "description": "Sums.", "source": "shop", "statement": SUMMARY})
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
