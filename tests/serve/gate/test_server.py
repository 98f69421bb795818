"""What a tool gets by being registered."""

import json
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated

import pytest
from mcp import MCPError
from pydantic import BaseModel, Field

from counterhand.core.errors import RequestError
from counterhand.ingest.publish import new_snapshot
from counterhand.serve.gate.callers import Caller, Scope, TransportConfig
from counterhand.serve.gate.current_call import current_snapshot
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.gate.server import GatedServer
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import SnapshotKind
from counterhand.snapshots.watcher import Watcher
from tests.driving import audit_records


class Colour(StrEnum):
    RED = "red"
    BLUE = "blue"


class Echo(BaseModel):
    values: list[str | int | bool | None]


@pytest.fixture
def start(tmp_path, connect):
    kind = SnapshotKind("notes", 1, "")
    with new_snapshot(tmp_path, kind) as draft:
        draft.publish("r1", datetime.now(UTC))
    watcher = Watcher(tmp_path, kind, lambda folder, manifest: None)

    def start(identify=lambda: "local", **limits):
        settings = Settings(limits=limits)
        access = TransportConfig(RateLimits(settings.limits), lambda _: Caller(name := identify(), name))
        options = {"home": tmp_path, "settings": settings, "watcher": watcher, "access": access}
        server = GatedServer("test", title="Test", instructions="", identifiers=["sku"], **options)

        @server.read_tool("Echo")
        async def echo(
            sku: Annotated[str, Field(max_length=60)],
            count: Annotated[int, Field(ge=1, le=9)] = 1,
            colour: Colour | None = None,
            note: str | None = None,
            gift: bool = False,
        ) -> Echo:
            current_snapshot(watcher)
            if "@" in sku:
                raise RequestError("Pass a sku.")
            if sku == "crash":
                raise OSError("SELECT * FROM /srv/shop")
            return Echo(values=[sku, count, colour, note, gift])

        @server.tool()
        async def write() -> Echo:
            return Echo(values=[])

        @server.resource("notes://{name}")
        async def note(name: str) -> str:
            return name

        return connect(server)

    return start


def test_optional_arguments_and_enums_get_plain_schemas(start):
    arguments = start().tools()["echo"].input_schema["properties"]
    assert arguments["colour"] == {"type": "string", "enum": ["red", "blue"]}
    assert arguments["note"] == {"type": "string"}


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        ({"sku": 10, "count": "2", "gift": "true"}, ["10", 2, None, None, True]),
        ({"sku": 10.0, "note": 10.5, "count": 2.0}, ["10", 2, None, "10.5", False]),
        (
            {"sku": " a\u200b ", "count": None, "colour": "", "note": " ", "gift": ""},
            ["a", 1, None, None, False],
        ),
        ({"sku": "null", "note": "[1]", "customer": "x"}, ["null", 1, None, "[1]", False]),
    ],
)
def test_arguments_are_forgiven(start, arguments, values):
    assert start().call("echo", **arguments) == {"values": values}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sku": "a", "count": True}, "`count` must be a whole number from 1 to 9."),
        ({"sku": "a", "count": "many"}, "`count` must be a whole number from 1 to 9."),
        (
            {"sku": "a", "colour": "mauve", "gift": 7},
            "`colour` must be one of red, blue. `gift` must be true or false.",
        ),
        ({"sku": "a" * 100_000}, "`sku` must be text of at most 60 characters."),
        (
            {"id": "a"},
            '`sku` is required and must be text of at most 60 characters. Ignored: "id". '
            "No such filter or setting was applied. The arguments are: sku, count, colour, note, gift.",
        ),
    ],
)
def test_an_error_says_how_to_correct_the_call(start, arguments, message):
    assert start().error("echo", **arguments) == message


def test_a_crash_tells_the_caller_nothing_but_where_the_owner_can_look(start, tmp_path, caplog):
    message = start().error("echo", sku="crash")
    (record,) = audit_records(tmp_path)
    assert record["outcome"] == "failed"
    assert record["correlation_id"] in message
    assert "SELECT" not in message
    assert f"{record['correlation_id']} failed: OSError: SELECT" in caplog.text


def test_each_call_leaves_one_record_on_stderr_and_in_the_log(start, tmp_path, capsys):
    caller = start()
    trace = "4bf92f3577b34da6a3ce929d0e0e4736"
    arguments = {
        "sku": "8712345678906",
        "note": "kim@mail.example, 020 7946 0958",
        "customer_email": "z@z.example",
    }
    caller.ask("call_tool", "echo", arguments, meta={"traceparent": f"00-{trace}-00f067aa0ba902b7-01"})
    caller.error("echo", sku="kim@mail.example", note=4155550132)
    caller.error("echo", sku=["kim@mail.example"])
    caller.ask("read_resource", "notes://a")
    first, second, third, fourth = records = audit_records(tmp_path)
    assert records == [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert datetime.fromisoformat(first.pop("time")).tzinfo == UTC
    assert first.pop("latency_ms") > 0
    assert first.pop("correlation_id") != second["correlation_id"]
    assert first == {
        "trace_id": trace,
        "parent_span_id": "00f067aa0ba902b7",
        "span_id": None,
        "is_write": False,
        "sold_out": [],
        "lacks_size": None,
        "is_answered": False,
        "server": "test",
        "method": "tools/call",
        "tool": "echo",
        "caller": "local",
        "arguments": {"sku": "8712345678906", "note": "[email], [number]"},
        "matched_count": None,
        "ignored_arguments": ["customer_email"],
        "decision": "allowed",
        "outcome": "ok",
        "snapshot_revision": "r1",
    }
    assert (second["arguments"], second["outcome"]) == ({"sku": "[email]", "note": "[number]"}, "error")
    assert len(second["trace_id"]) == 32
    assert third["arguments"] == {"sku": "[list]"}
    assert third["outcome"] == "refused"
    assert third["snapshot_revision"] == "r1"
    assert (fourth["method"], fourth["tool"]) == ("resources/read", "notes://a")


def test_each_caller_has_a_limit_of_their_own(start, tmp_path):
    who = ["ann"]
    caller = start(lambda: who[0], calls_per_minute=2)
    caller.call("echo", sku="a")
    caller.error("echo")
    assert caller.error("echo", sku="a").startswith("Rate limit reached: at most 2 calls a minute. Wait ")
    with pytest.raises(MCPError, match="Rate limit"):
        caller.ask("read_resource", "notes://a")
    who[0] = "bo"
    caller.call("echo", sku="a")
    assert [(record["caller"], record["decision"]) for record in audit_records(tmp_path)[2:]] == [
        ("ann", "rate_limited"),
        ("ann", "rate_limited"),
        ("bo", "allowed"),
    ]


def test_writes_have_a_limit_of_their_own_and_zero_turns_one_off(start):
    caller = start(calls_per_minute=0, writes_per_minute=1)
    caller.call("write")
    assert "at most 1 writes a minute" in caller.error("write")
    assert caller.call("echo", sku="a")["values"][0] == "a"


def test_a_tool_runs_only_for_a_caller_with_the_scope_that_it_was_registered_with(tmp_path, connect):
    def start(*scopes):
        settings = Settings()
        access = TransportConfig(RateLimits(settings.limits), lambda _: Caller(scopes=frozenset(scopes)))
        watcher = Watcher(tmp_path, SnapshotKind("notes", 1, ""), lambda folder, manifest: None)
        options = {"home": tmp_path, "settings": settings, "watcher": watcher, "access": access}
        server = GatedServer("test", title="Test", instructions="", **options)

        @server.read_tool("Mine", scope=Scope.ALERTS)
        async def mine() -> Echo:
            return Echo(values=[1])

        return connect(server)

    assert "need a signed-in shopper" in start(Scope.READ).error("mine")
    assert start(Scope.ALERTS).call("mine")["values"] == [1]
