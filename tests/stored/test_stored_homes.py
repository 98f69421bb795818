"""What each released format version stored opens whole, and gives the answers that it gave then."""

import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.backup.restoring import restore
from counterhand.owner.report.audit_log import read_calls
from counterhand.settings.loading import every_setting, load_settings
from counterhand.shoppers.alerts.delivery import deliver
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.signin.access_tokens import AccessTokens
from counterhand.shoppers.signin.clients import Clients
from counterhand.shoppers.signin.counts import Counts
from counterhand.shoppers.signin.grants import Grants
from tests.orders_shop import Books
from tests.snapshot_contents import order_rows
from tests.stored.making import ISSUER, NOW, PRODUCTS, SHOPPER, server_of

HERE = Path(__file__).parent


@pytest.fixture(params=["v1", "v2", "v3", "v4", "v5"])
def stored(request, tmp_path, monkeypatch):
    for name, value in SHOPPER.items():
        monkeypatch.setenv(name, value)
    return shutil.copytree(HERE / request.param, tmp_path / "stored")


def as_far_as(now, then):
    """A later version may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_far_as(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return now


def test_every_answer_is_the_same(stored, connect):
    answers, log = json.loads((stored / "answers.json").read_text()), read_calls(stored / "home")
    assert len(log.calls) > len(answers)
    assert log.unreadable_lines == 0
    servers = {
        name: connect(server_of(name, stored / "home")) for name in ("storefront", "services", "orders")
    }
    for name, tool, arguments, then in answers:
        assert as_far_as(servers[name].call(tool, **arguments), then) == then


def test_every_setting_that_it_names_is_still_one(stored):
    sections = re.findall(
        r"(?ms)^\[(\w+)\]$(.*?)(?=^\[|\Z)", (stored / "home" / "counterhand.toml").read_text()
    )
    named = {
        (section, key) for section, lines in sections for key in re.findall(r"(?m)^(?:# )?(\w+) = ", lines)
    }
    assert ("mail", "host") in named
    assert named <= {(section, key) for section, key, _ in every_setting()}


def test_its_alert_is_sent_after_a_restock(stored, mail, monkeypatch):
    variables = {"HOST": "127.0.0.1", "PORT": mail.port, "SECURITY": "none", "SENDER": "shop@shop.example"}
    for name, value in variables.items():
        monkeypatch.setenv(f"COUNTERHAND_MAIL__{name}", str(value))
    monkeypatch.setenv("COUNTERHAND_HTTP__PUBLIC_URL", "https://assistant.example")
    home = stored / "home"
    (export := stored / "products.csv").write_text(PRODUCTS.replace("taxable,,1,0,", "taxable,,1,9,"))
    import_products(home, Source(export), load_settings(home))
    deliver(home, load_settings(home), clock=lambda: NOW)
    assert mail.recipients == ["ann@example.com"]


def add_an_order(stored):
    (sheet := stored / "sheet.csv").write_text("No,Day,Item,Price\nS1,2020-01-31,Gift Wrap,3\n")
    columns = {"order_id": "No", "created_at": "Day", "name": "Item", "unit_price": "Price"}
    import_orders(stored / "home", Source(sheet, columns=columns, adds=True), load_settings(stored / "home"))


@pytest.mark.parametrize("stored", ["v1", "v3"], indirect=True)
def test_orders_with_no_history_are_not_added_to_and_stay(stored, connect):
    orders = connect(server_of("orders", stored / "home"))
    before = orders.call("summary_stats")
    with pytest.raises(CounterhandError, match="Import their exports once more"):
        add_an_order(stored)
    assert orders.call("summary_stats") == before


@pytest.mark.parametrize("stored", ["v4", "v5"], indirect=True)
def test_its_history_is_added_to_and_gives_every_order_as_it_was(stored, connect):
    orders = connect(server_of("orders", stored / "home"))

    def every_order():
        listed = orders.call("list_orders", since="2021-01-01", limit=50)["orders"]
        whole = [orders.call("get_order", order_id=order["id"]) for order in listed]
        sales = orders.call("sales_report", since="2021-01-01", group_by="customer_type")["groups"]
        return sales, [order | {"snapshot_at": "", "data_as_of": "", "warnings": []} for order in whole]

    before = every_order()
    add_an_order(stored)
    assert (every_order(), orders.call("get_order", order_id="S1")["total"]) == (before, "3.00")
    assert len(before[1]) == 40


@pytest.mark.parametrize("stored", ["v4", "v5"], indirect=True)
@pytest.mark.parametrize("is_restored", [False, True])
def test_its_shopper_is_still_signed_in_there_and_in_its_backup(stored, is_restored, monkeypatch):
    home, held = stored / "home", json.loads((stored / "sign_in.json").read_text())
    if is_restored:
        home = stored / "restored"
        assert restore(home, stored / "shop.backup", overwrite=False, keep_settings=False).orders == 40
    monkeypatch.setattr(time, "time", lambda: held["time"] + 60)
    settings = load_settings(home)
    database = ShopperDatabase(home, settings.alerts)
    grants = Grants(database, settings.auth)
    grant = grants.of_refresh_token(held["refresh_token"])
    assert grants.rotate(grant, held["refresh_token"], time.time())
    clients = Clients(database, Counts(home, settings, database), settings.auth)
    assert clients.get(grant.terms.client_id).name == "An assistant"
    assert AccessTokens(home, settings, database, ISSUER).public_keys() == held["public_keys"] != []


@pytest.mark.parametrize("stored", ["v4"], indirect=True)
def test_events_of_no_order_are_not_doubled_when_a_first_history_is_added_to(stored):
    home, (history,) = stored / "home", (stored / "home").glob("history/*.sqlite")
    with closing(sqlite3.connect(history)) as database, database:
        record = b'{"type":"outage","message":"","time":null}'
        database.execute("INSERT INTO shop_events VALUES (?, 1, 'outage')", [record])
    books = Books(stored, None)
    books.order(id=9001)
    books.add("events", type="outage")
    books.publish(adds=True)
    assert order_rows(home, ["events"])["events"][None, None, "outage", ""] == 1


@pytest.mark.parametrize("stored", ["v1"], indirect=True)
def test_orders_with_no_ledger_ask_for_a_fresh_import(stored, connect):
    orders = connect(server_of("orders", stored / "home"))
    for tool in ("sales_report", "stock_report"):
        assert "needs a fresh import" in orders.error(tool)
    assert orders.call("list_orders", sort="largest", has_refund=False)["orders"][0]["partly_shipped"] is None


@pytest.mark.parametrize("stored", ["v1", "v2"], indirect=True)
def test_a_catalog_of_the_first_format_is_browsed_and_says_what_needs_a_fresh_import(stored, connect):
    storefront = connect(server_of("storefront", stored / "home"))
    page = storefront.call("search_products", size="M", sort="price_asc")
    assert [(hit["variant"]["sku"], hit["price"]) for hit in page["results"]] == [("J-M", "95.00")]
    for arguments in ({"on_sale": True}, {"sort": "newest"}):
        assert "needs a fresh import" in storefront.error("search_products", **arguments)
    assert "needs a fresh import" in storefront.call("search_products", query="stay dry")["note"]
    link = storefront.call("get_checkout_link", items=[{"sku": "J-S"}])
    assert link["url"] is None
    assert "needs a fresh import" in link["note"]
