"""The commands as a merchant types them."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.driving import COMMAND, run, snapshot_bytes
from tests.exports import product, shopify

EXPORT = shopify(product("Wool [bold]Jacket", handle="jacket", price="120"), product("Cap", price=""))
EXPORT += shopify(product("Draft", status="draft")).partition("\n")[2]


def test_from_an_export_to_an_answer(shop):
    imported = run("import", "products", shop.file(EXPORT), "--currency", "usd")
    assert (imported.returncode, imported.stderr) == (0, "")
    for line in (
        "Published 2 products with 2 variants, in USD",
        "1  draft",
        "Row 3: published without a price",
    ):
        assert line in imported.stdout
    answer = run("call", "storefront", "search_products", "query=wool jacket", "colour=red")
    assert answer.returncode == 0
    assert "Wool [bold]Jacket" in answer.stdout
    assert "120.00" in answer.stdout
    assert answer.stderr == 'Warning: search_products has no argument "colour", so it was ignored.\n'


def test_json_output_and_a_home_on_either_side_of_the_command(shop, tmp_path):
    home = tmp_path / "läden #1?"
    assert run("--home", home, "init", "--currency", "eur", "--url", "https://shop.example").returncode == 0
    report = json.loads(run("import", "products", shop.file(EXPORT), "--json", "--home", home).stdout)
    assert (report["products"], report["variants"], report["hidden"]) == (2, 2, 1)
    assert report["warnings"] == ["Row 3: published without a price."]
    details = json.loads(
        run("--home", home, "call", "storefront", "get_product_details", "sku=jacket", "--json").stdout
    )
    assert (details["catalog_revision"], details["currency"]) == (report["revision"], "EUR")
    assert details["url"] == "https://shop.example/products/jacket"
    assert not shop.home.exists()


def test_call_sends_numbers_as_numbers(demo_home):
    answer = run(
        "call", "services", "search_services", "query=boot", "limit=1", "--json", "--home", demo_home
    )
    assert len(json.loads(answer.stdout)["matches"]) == 1


def test_services_and_pages_are_imported(shop):
    offers = [
        {"id": "a", "name": "A", "summary": "B", "inputs": [], "exclusions": [], "active": True, "cost": 1}
    ]
    services = shop.file(
        json.dumps({"business": "Kelvane", "revision": "r1", "services": offers}), "services.json"
    )
    assert "Left out as internal: cost." in run("import", "services", services).stdout
    shop.file("# Returns", "returns.md")
    assert json.loads(run("import", "pages", shop.folder, "--json").stdout)["names"] == ["returns"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "products", "absent.csv"], "absent.csv does not exist"),
        (["import", "pages", "absent"], "is not a folder"),
        (["init", "--timezone", "Mars"], "timezone"),
        (["init", "--home", __file__ + "/below"], "Not a directory"),
        (["call", "storefront", "search_products", "query=wool", "jacket"], "is not key=value"),
        (["call", "storefront", "search_products", "query=wool"], "counterhand import products"),
        (["call", "services", "book"], "The tools are: search_services, get_service"),
    ],
)
def test_a_failure_is_one_line_on_stderr(arguments, cause):
    failed = run(*arguments)
    assert failed.returncode == 1
    assert failed.stdout == ""
    assert failed.stderr.count("\n") == 1
    assert cause in failed.stderr


def test_the_demo_keeps_to_a_home_of_its_own(shop, tmp_path):
    environment = os.environ | {"COUNTERHAND_SHOP__CURRENCY": "JPY", "HOME": str(tmp_path)}
    shown = run("demo", env=environment)
    assert shown.returncode == 0, shown.stderr
    for text in (
        "Aurora Running Jacket",
        "129.00",
        "out_of_stock",
        "Leather jackets",
        "Subject: Aurora Running Jacket (M) is back in stock",
        "too much",
        "[phone]",
        "open --home",
    ):
        assert text in shown.stdout
    assert not shop.home.exists()


def test_the_demo_will_not_replace_a_real_shop(shop):
    revision = shop.publish(EXPORT).revision
    assert "is in use" in run("demo", "--home", shop.home).stderr
    assert shop.search("cap")["catalog_revision"] == revision


def test_the_demos_secrets_are_not_in_its_snapshots(demo_home):
    stored = snapshot_bytes(demo_home)
    assert b"@example.com" not in stored
    assert b"Aurora Running Jacket" in stored
    assert [
        s for s in (b"Borealis", b"55.47", b"ski-waxing", b"subcontractor", b"margin_percent") if s in stored
    ] == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")
def test_a_terminal_shows_progress(shop):
    screen, terminal = os.openpty()
    command = [
        sys.executable,
        "-m",
        "counterhand",
        "import",
        "products",
        shop.file(EXPORT),
        "--currency",
        "USD",
    ]
    subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True
    )
    shown = os.read(screen, 100_000)
    os.close(screen)
    os.close(terminal)
    assert b"Reading" in shown
    assert b"Indexing" in shown


def test_a_server_starts_without_loading_what_only_imports_need():
    script = "import sys, counterhand.cli.main, counterhand.serve.storefront.server; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "tantivy" in loaded
    assert not {
        "babel",
        "chardet",
        "dateutil",
        "python_calamine",
        "rapidfuzz",
        "selectolax",
        "sqlalchemy",
        "jinja2",
    } & set(loaded)


@pytest.mark.parametrize("arguments", [("serve", "shop"), ("import", "products", "a.csv", "--dates", "dmy")])
def test_a_wrong_choice_is_told_plainly(arguments):
    assert re.search(r"Invalid value for '[-\w]+': '\w+' is not one of", run(*arguments).stderr)


def test_a_time_keeps_its_offset(tmp_path):
    done = run(
        "generate", "--seed", 1, "--orders", 20, "--out", tmp_path, "--as-of", "2026-06-17T18:00+02:00"
    )
    assert "up to 2026-06-17 16:00 UTC" in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's permissions")
def test_the_storefront_opens_a_read_only_home(shop):
    shop.publish(EXPORT)
    for path in (shop.home, *shop.home.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    # Permissions bind root only once it gives up its right to override them.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_a_user, *COMMAND, "call", "storefront", "search_products", "query=jacket"]
    assert "120.00" in subprocess.run(command, capture_output=True, text=True).stdout
    assert not (shop.home / "audit").exists()
