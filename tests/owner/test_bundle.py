"""The bundle's manifest and entry point. `scripts/check_wheel.sh` has uv install it."""

import json
import os
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from mcp import StdioServerParameters, stdio_client

from tests.driving import WARM_COMMAND, home_bytes
from tests.programs import ROOT, installed, node
from tests.shoppers.driving import catalog

MANIFEST = json.loads((ROOT / "bundle" / "manifest.json").read_text())


@pytest.fixture
def start(connect, tmp_path):
    """Starts it as a host does, with these fields filled in."""

    def started(command=(*WARM_COMMAND, "bundle"), **chosen):
        fields = {
            name: field["default"] for name, field in MANIFEST["user_config"].items() if "default" in field
        }
        fields |= {"currency": "usd", **chosen}
        values = {
            f"${{user_config.{name}}}": str(v).lower() if isinstance(v, bool) else str(v)
            for name, v in fields.items()
        }
        variables = {name: values.get(v, v) for name, v in MANIFEST["server"]["mcp_config"]["env"].items()}
        parameters = StdioServerParameters(
            command=command[0], args=list(command[1:]), env={**os.environ, **variables}
        )
        return connect(stdio_client(parameters, sys.__stderr__))

    return started


def explanation(server):
    return server.ask("call_tool", "why_not_connected", {}).content[0].text


def test_it_is_valid_and_serves_the_export_that_was_picked(start, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "make_bundle.py", tmp_path], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.mcpb"))) as bundle:
        bundle.extractall(unpacked := tmp_path / "unpacked")
    validator = installed("tests/node_modules/@anthropic-ai/mcpb/dist/cli/cli.js")
    subprocess.run([node(), validator, "validate", unpacked / "manifest.json"], check=True)
    (export := tmp_path / "my products.csv").write_text(catalog())
    storefront = start([sys.executable, str(unpacked / "server.py")], products=export)
    assert storefront.call("check_product_availability", sku="J-M")["status"] == "out_of_stock"
    export.write_text(catalog(medium=9))
    assert start(products=export).call("check_product_availability", sku="J-M")["status"] == "in_stock"
    export.write_text("not,an\nexport,at all\n")
    assert "The export cannot be read" in explanation(start(products=export))
    assert "No export is chosen" in explanation(start())


def test_orders_are_not_read_unless_they_may_go_to_the_cloud(start, tmp_path):
    (export := tmp_path / "orders.csv").write_text(
        "Name,Financial Status,Fulfillment Status,Cancelled at,Currency,Total,Created at,"
        "Lineitem quantity,Lineitem name,Lineitem price\n"
        "#1042,paid,fulfilled,,USD,9.00,2026-06-01 10:00:00 +0000,1,Canary cap,9.00\n"
    )
    assert "runs in the cloud" in explanation(start(orders=export))
    assert b"Canary" not in home_bytes(tmp_path / "data")
    assert start(orders=export, allow_cloud=True).call("get_order", order_id="1042")["total"] == "9.00"
    assert list(start(orders=export).tools()) == ["why_not_connected"]


def test_a_worker_process_that_loads_the_entry_point_starts_no_server(monkeypatch):
    monkeypatch.setattr("counterhand.cli.main.main", lambda: pytest.fail("It started a server."))
    assert "main" in runpy.run_path(
        str(Path(__file__).parents[2] / "bundle" / "server.py"), run_name="__mp_main__"
    )
