"""What each released format version stored opens whole, and gives the answers that it gave then."""

import json
import re
import shutil
import time
from pathlib import Path

import pytest

from counterhand.cli.upgrading import upgrade_if_needed
from counterhand.core.notices import Notice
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
from tests.snapshot_contents import order_rows
from tests.stored.making import ISSUER, NOW, PRODUCTS, SHOPPER, server_of

HERE = Path(__file__).parent


@pytest.fixture(params=["v1", "v5", "v6"])
def as_stored(request, tmp_path, monkeypatch):
    for name, value in SHOPPER.items():
        monkeypatch.setenv(name, value)
    return shutil.copytree(HERE / request.param, tmp_path / "stored")


@pytest.fixture
def stored(as_stored):
    """As any command leaves it."""
    upgrade_if_needed(as_stored / "home")
    return as_stored


def as_far_as(now, then):
    """A later version may add fields, say that an added figure is unknown, and reword a summary's note."""
    if isinstance(now, dict) and isinstance(then, dict):
        now = now | {"note": then["note"]} if "money" in then else now
        if "data_gaps" in now:
            now = now | {"data_gaps": [gap for gap in now["data_gaps"] if gap != Notice("no_fees")]}
        if then.get("stock") == 0 and "suggested_quantity" in then:
            # What is sold out now has a rate of sale without the days since its last sale.
            assert (now["suggested_quantity"] or 0) >= (then["suggested_quantity"] or 0)
            now = now | {"suggested_quantity": then["suggested_quantity"]}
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
    # The changelog says to delete this one. A home that still has it opens, with a warning.
    assert named - {("model", "free_plans")} <= {(section, key) for section, key, _ in every_setting()}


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


def test_its_orders_are_added_to_and_stay_as_they_were(stored, connect):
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


@pytest.mark.parametrize("as_stored", ["v5", "v6"], indirect=True)
@pytest.mark.parametrize("is_restored", [False, True])
def test_its_shopper_is_still_signed_in_there_and_in_its_backup(stored, is_restored, monkeypatch):
    home, held = stored / "home", json.loads((stored / "sign_in.json").read_text())
    if is_restored:
        home = stored / "restored"
        restore(home, stored / "shop.backup", overwrite=False, keep_settings=False)
        assert order_rows(home) == order_rows(stored / "home")
    monkeypatch.setattr(time, "time", lambda: held["time"] + 60)
    settings = load_settings(home)
    database = ShopperDatabase(home, settings.alerts)
    grants = Grants(home, settings, database)
    grant = grants.of_refresh_token(held["refresh_token"])
    assert grants.rotate(grant, held["refresh_token"])
    clients = Clients(database, Counts(home, settings, database), settings.auth)
    assert clients.get(grant.terms.client_id).name == "An assistant"
    assert AccessTokens(home, settings, database, ISSUER).public_keys() == held["public_keys"] != []
