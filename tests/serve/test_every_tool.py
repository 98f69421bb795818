"""The rules that hold for every tool, and the schemas that programs were written against."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from counterhand.serve import services
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import Settings

SCHEMAS = Path(__file__).parents[1] / "schemas"
WRITES = {"create_back_in_stock_alert": (False, False, True), "cancel_alert": (False, True, False)}
SERVERS = {"storefront": storefront, "services": services, "orders": orders}


@pytest.fixture(params=SERVERS)
def name(request):
    return request.param


@pytest.fixture
def tools(name, connect, demo_home):
    return connect(SERVERS[name].create_server(demo_home, Settings())).tools()


def test_schemas_are_as_recorded(name, connect, demo_home):
    """After a change that keeps old callers working, record it with `make reference`."""
    options = {"allow_sql": True} if name == "orders" else {}
    settings = Settings(shoppers={"order_status": True})
    tools = connect(SERVERS[name].create_server(demo_home, settings, **options)).tools()
    recorded = {path.stem: json.loads(path.read_text()) for path in (SCHEMAS / name).glob("*.json")}
    assert {
        n: t.model_dump(mode="json", by_alias=True, exclude_none=True) for n, t in tools.items()
    } == recorded


def test_each_tool_describes_itself_briefly(tools):
    for tool in tools.values():
        assert tool.title
        hints = tool.annotations
        assert (hints.read_only_hint, hints.destructive_hint, hints.open_world_hint) == WRITES.get(
            tool.name, (True, False, False)
        )
        assert "Use it" in tool.description
        assert len(tool.description) < 500
        Draft202012Validator.check_schema(tool.output_schema)
        assert "$ref" not in json.dumps(tool.output_schema)


def test_input_schemas_are_plain(tools):
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
        assert not re.search(r'\$ref|\$defs|anyOf|"default": null', json.dumps(tool.input_schema))
        for name, argument in tool.input_schema["properties"].items():
            assert argument["type"] in ("string", "integer", "number", "boolean", "array")
            assert argument["description"]
            assert not re.search("path|url|email|user|sql", name)


def test_no_result_has_a_field_for_a_secret(name, tools):
    secrets = (
        "customer|email|phone|address|tracking"
        if name == "orders"
        else "cost|quantity|stock|margin|internal|active"
    )
    names = re.findall(r'"(\w+)":', json.dumps([tool.output_schema for tool in tools.values()]))
    assert "snapshot_at" in names
    # Customers are counted, and never named.
    names = [name for name in names if not name.endswith(("customers", "per_customer"))]
    assert [name for name in names if re.search(secrets, name)] == (
        # A checkout line repeats the quantity that the caller asked for.
        ["quantity"] if "get_checkout_link" in tools else []
    )


def test_every_result_can_name_an_ignored_argument(tools):
    assert [name for name, tool in tools.items() if "warnings" not in tool.output_schema["properties"]] == []
