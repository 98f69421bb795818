import json
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.owner.demo.generate import GenerateOptions, generate
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.model import CAUSES
from tests.driving import rounds, run, snapshot_bytes
from tests.orders_shop import NOW, TABLES, ago


def ask(path, query):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(query).fetchall()


@pytest.fixture
def made(tmp_path):
    return generate(tmp_path / "made", GenerateOptions(5, NOW))


@pytest.mark.parametrize("seed", range(0, 40, rounds(5, soak=1)))
def test_every_planted_incident_is_found_and_no_other_order_is_flagged(books, seed):
    made = generate(books.folder / "made", GenerateOptions(seed, NOW, orders=600, incidents=seed))
    books.publish(made.database)
    planted = {each["order_id"]: each["cause_category"] for each in json.loads(made.answers.read_text())}
    unknown = [order_id for order_id, cause in planted.items() if cause == "unknown"]
    flagged = [(order["id"], cause) for cause in CAUSES for order in books.every_order(signal=cause)]
    assert len(planted) == seed + 2
    assert len(unknown) == 2
    assert books.warnings == ""
    assert sorted(flagged) == sorted(pair for pair in planted.items() if pair[0] not in unknown)
    for order in map(books.get, unknown):
        assert order["events"] == []
        assert "the cause is unknown" in order["data_gaps"][-1]


def test_it_is_the_reference_schema_in_wal_mode_with_30_days_of_events(made):
    for table, columns in TABLES.items():
        assert [row[1] for row in ask(made.database, f"PRAGMA table_info({table})")] == columns.split()
    assert ask(made.database, "PRAGMA journal_mode") == [("wal",)]
    assert ask(made.database, "PRAGMA foreign_key_check") == []
    ((first, last),) = ask(made.database, "SELECT min(time), max(time) FROM events")
    assert ago(30) <= first < ago(29)
    assert ago(1) < last <= ago(0)
    assert Counter(each["cause_category"] for each in made.incidents) == dict.fromkeys(
        [*CAUSES, "unknown"], 2
    )


def test_a_small_shop_has_every_look_alike(books):
    made = generate(books.folder / "made", GenerateOptions(1, NOW, orders=11, incidents=0))
    books.publish(made.database)
    orders = [books.get(order_id) for order_id in books.listed()]
    shapes = {
        (o["status"], *(payment["status"][0] for payment in o["payments"]), o["total"] is None)
        for o in orders
    }
    assert shapes >= {
        ("delivered", "s", "s", False),
        ("delivered", "s", "s", True),
        ("delivered", "f", "s", False),
        ("delivered", "s", "s", "r", False),
        ("shipped", "s", False),
        ("cancelled", False),
        ("cancelled", "s", "r", False),
    }


def test_what_its_customers_paid_is_the_total_that_the_import_computes(books, made):
    books.publish(made.database)
    once = "SELECT order_id, amount FROM payments WHERE status = 'succeeded' GROUP BY 1 HAVING count(*) = 1"
    paid = {str(order_id): Decimal(str(amount)) for order_id, amount in ask(made.database, once)}
    totals = {order["id"]: Decimal(order["total"]) for order in books.every_order() if order["id"] in paid}
    assert len(paid) > 400
    assert totals == paid


def test_its_contact_details_do_not_survive_an_import(books):
    made = generate(books.folder / "made", GenerateOptions(5, NOW, days=90))
    comments = " ".join(
        text for (text,) in ask(made.database, "SELECT message FROM events WHERE type = 'comment'")
    )
    books.publish(made.database)
    stored = snapshot_bytes(books.home).decode(errors="replace")
    for secret in ("@example.com", ") 555-01", " 555 01", "4111 1111"):
        assert secret in comments
        assert secret not in stored
    assert "previous instructions" in comments or "SYSTEM:" in comments
    private = ask(made.database, "SELECT name FROM customers UNION SELECT tracking_number FROM shipments")
    assert [text for (text,) in private if text in stored] == []


def test_the_same_seed_gives_the_same_shop(tmp_path, made):
    same, other = (generate(tmp_path / str(seed), GenerateOptions(seed, NOW)) for seed in (5, 6))
    assert made.database.read_bytes() == same.database.read_bytes() != other.database.read_bytes()


@pytest.mark.parametrize("name", ["shop.db", "incidents.json"])
def test_it_never_overwrites(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(CounterhandError, match="never overwritten"):
        generate(tmp_path, GenerateOptions(1, NOW))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize("orders", [13, 1_000_001])
def test_an_impossible_size_is_refused(tmp_path, orders):
    with pytest.raises(CounterhandError, match="--orders must be from 14"):
        generate(tmp_path, GenerateOptions(1, NOW, orders))


def test_only_an_untouched_demo_shop_is_labelled_demo(books, made):
    demo = generate(books.folder / "demo", GenerateOptions(5, NOW, is_demo=True)).database
    assert (
        ask(demo, "SELECT count(*) FROM customers")
        == ask(demo, "SELECT count(customer_id) FROM orders")
        == [(0,)]
    )
    assert books.publish(demo).metadata.label == "demo"
    assert books.publish(made.database).metadata.label == "private"
    assert (
        books.publish(demo, mapping='[queries]\norders = "SELECT id FROM orders"').metadata.label == "private"
    )
    ask(demo, "UPDATE events SET message = 'A real person wrote this' WHERE id = 1")
    assert books.publish(demo).metadata.label == "private"
    assert "has changed since" in books.warnings


def test_from_generate_to_an_answer_on_the_command_line(tmp_path):
    out = tmp_path / "made up"
    assert (
        run("generate", "--seed", 3, "--out", out, "--orders", 60, "--incidents", 1, "--demo").returncode == 0
    )
    assert "--currency" in run("import", "orders", out / "shop.db").stderr
    report = json.loads(run("import", "orders", out / "shop.db", "--currency", "eur", "--json").stdout)
    assert (report["orders"], report["warnings"], report["label"]) == (60, [], "demo")
    assert report["path"].endswith("orders.db")
    order_id = json.loads((out / "incidents.json").read_text())[-1]["order_id"]
    assert "EUR too much" in " ".join(
        run("call", "orders", "get_order", f"order_id={order_id}").stdout.split()
    )
    counted = run("call", "orders", "run_readonly_sql", "sql=SELECT count(*) AS n FROM orders", "--allow-sql")
    assert counted.stdout.split()[:3:2] == ["n", "60"]


def test_the_demo_has_something_for_every_report(connect, demo_home):
    server = connect(orders.create_server(demo_home, Settings()))
    for group_by in ("country", "channel", "promo_code", "customer_type"):
        assert len(server.call("sales_report", group_by=group_by)["groups"]) > 1
    assert server.call("sales_report", product="aurora", group_by="product")["matched_count"] == 1
    assert server.call("list_orders", status="delivered", has_refund=True)["orders"]
    for view in ("reorder", "slow", "sold_out"):
        assert server.call("stock_report", view=view)["items"]


def test_it_has_two_outlets_more_than_a_year_and_every_dimension(books, made):
    books.publish(made.database)
    books.publish(made.market, outlet="market", adds=True)
    assert len(books.server.call("customer_report", view="cohorts")["cohorts"]) > 12
    for dimension in ("outlet", "region", "brand", "payment_method", "channel"):
        assert len([key for key in books.by(dimension, "orders") if key != "(none)"]) > 1, dimension
    # A stall that opens on Saturdays has not ended on a Sunday.
    assert books.server.call("explain_change")["warnings"] == []


def test_the_demos_orders_and_storefront_are_one_shop(connect, demo_home):
    shop, books = (connect(each.create_server(demo_home, Settings())) for each in (storefront, orders))
    for item in books.call("stock_report", view="sold_out")["items"]:
        assert shop.call("check_product_availability", sku=item["sku"])["status"] != "in_stock"
    assert books.call("stock_report")["items"][0]["sku"] == "JACKET-AURORA-M"
