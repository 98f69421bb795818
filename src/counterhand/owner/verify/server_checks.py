"""Checks of one running server."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from mcp.types import CallToolResult, Tool, ToolAnnotations

from counterhand.core.errors import RequestError
from counterhand.core.text import counted
from counterhand.ingest.orders.masking_exceptions import IsOrder
from counterhand.owner.mcp_client import connected, text_of
from counterhand.owner.verify import leaks
from counterhand.owner.verify.evidence import CheckResult
from counterhand.owner.verify.expected import SERVERS, Expected, Hints
from counterhand.owner.verify.sample_calls import SAMPLE_CALLS, SampleSession
from counterhand.serve.gate.audit import VERIFY_CALLER
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.orders.queries import find_order
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS
from counterhand.snapshots.watcher import Watcher

_INTERNAL_DETAILS = re.compile(r'Traceback|File "|pydantic|sqlite3|through no fault')
_SHOPPER_CALLS: dict[str, dict[str, str]] = {
    # No shop has this SKU, so nothing is stored even if the sign-in check is broken.
    "create_back_in_stock_alert": {"sku": "counterhand verify: no such product"},
    "list_my_alerts": {},
    "cancel_alert": {"alert_id": "counterhand verify: no such alert"},
    "list_my_orders": {},
}
_CLAIMED_IDENTITY = {"shopper_id": "someone", "user_id": "someone", "email": "someone@example.com"}


async def check_server(server: str, home: Path, settings: Settings) -> list[CheckResult]:
    expected = SERVERS[server]
    if server == "storefront" and settings.shoppers.order_status:
        expected = replace(expected, tools={**expected.tools, "list_my_orders": Hints()})
    variables = {name: value for name, value in os.environ.items() if name.startswith("COUNTERHAND_")}
    variables |= {"COUNTERHAND_LIMITS__CALLS_PER_MINUTE": "0", "COUNTERHAND_AUDIT__CALLER": VERIFY_CALLER}
    async with connected(server, home, variables=variables) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        session = SampleSession(client, home)
        await SAMPLE_CALLS[server](session)
        refusals = [(tool, given, await session.send(tool, given)) for tool, given in expected.bad_calls]
        anonymous_results = {
            tool: await session.send(tool, given | _CLAIMED_IDENTITY)
            for tool, given in _SHOPPER_CALLS.items()
            if tool in expected.tools
        }
    results = counted(len(session.answers), "result")
    fields = [
        (tool, *field)
        for tool, result in session.answers
        for field in leaks.fields_of(result.structured_content)
    ]
    checks = [
        CheckResult.of(
            server, "tools", _wrong_tools(tools, expected, home), f"{len(tools)}, annotated as expected"
        ),
        CheckResult.of(server, "schemas", _invalid_results(session, tools), f"{results} valid"),
        CheckResult.of(server, "bad arguments", _not_refused(refusals, home), f"{len(refusals)} refused"),
        CheckResult.of(
            server, "secret fields", _secret_fields(fields, tools, expected), f"none in {results}"
        ),
        _check_contacts(server, fields, results, home, settings),
    ]
    if anonymous_results:
        problems = (
            f"{tool} does not ask for a signed-in shopper"
            for tool, result in anonymous_results.items()
            if not result.is_error or "signed-in shopper" not in text_of(result)
        )
        checks.append(CheckResult.of(server, "identity", problems, "no argument names a shopper"))
    return checks


def _wrong_tools(tools: Mapping[str, Tool], expected: Expected, home: Path) -> Iterator[str]:
    wanted = {
        **expected.tools,
        **{n: Hints() for n, kind in expected.optional.items() if is_published(home, kind)},
    }
    yield from (f"{name} is missing" for name in wanted if name not in tools)
    for name, tool in tools.items():
        hints = tool.annotations or ToolAnnotations()
        if name not in wanted:
            yield f"{name} is not expected"
        elif Hints(hints.read_only_hint, hints.destructive_hint, hints.open_world_hint) != wanted[name]:
            yield f"{name} has wrong annotations"
        elif not tool.title or not tool.output_schema:
            yield f"{name} lacks a title or an output schema"


def _invalid_results(session: SampleSession, tools: Mapping[str, Tool]) -> Iterator[str]:
    validators = {
        name: Draft202012Validator(_closed(tool.output_schema or {})) for name, tool in tools.items()
    }
    for tool, result in session.answers:
        if result.is_error or tool not in validators:
            yield f"{tool} answered a right call with an error"
            continue
        for error in validators[tool].iter_errors(result.structured_content):
            place = ".".join(part for part in error.path if isinstance(part, str))
            yield f"{tool} breaks `{error.validator}` at {place or 'the top'}"
        try:
            is_same = json.loads(text_of(result)) == result.structured_content
        except ValueError:
            is_same = False
        if not is_same:
            yield f"{tool} says other things in its text than in its fields"


def _closed(schema: Any) -> Any:
    """Return the schema with `additionalProperties: false` as the default for every object."""
    if isinstance(schema, list):
        return list(map(_closed, schema))
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **closed} if "properties" in schema else closed


def _not_refused(calls: list[tuple[str, dict[str, Any], CallToolResult]], home: Path) -> Iterator[str]:
    for tool, given, result in calls:
        call = f"{tool}({', '.join(given)})"
        if not result.is_error:
            yield f"{call} was answered"
        elif _INTERNAL_DETAILS.search(text_of(result)) or str(home) in text_of(result):
            yield f"{call} broke the server or showed its insides"


def _secret_fields(
    fields: list[tuple[str, str, Any]], tools: Mapping[str, Tool], expected: Expected
) -> list[str]:
    declared = [
        (name, f) for name, tool in tools.items() for f in leaks.declared_fields(tool.output_schema or {})
    ]
    named = dict.fromkeys([*((tool, path) for tool, path, _ in fields), *declared])
    return [
        f"{tool} has {path}"
        for tool, path in named
        if leaks.is_secret(path, expected.secrets) and (tool, path) not in expected.echoes
    ]


def _check_contacts(
    server: str, fields: list[tuple[str, str, Any]], results: str, home: Path, settings: Settings
) -> CheckResult:
    """A shop may publish its own contact details, so on the public servers a match is only a warning."""
    is_order = _order_finder(home) if server == "orders" else lambda _: False
    texts = dict.fromkeys(field for field in fields if isinstance(field[2], str))
    found = (
        f"{tool} has an email, phone or card number in {path}"
        for tool, path, text in texts
        if leaks.has_contact_detail(path, text, settings.shop.country, is_order)
    )
    return CheckResult.of(
        server, "contact details", found, f"none in {results}", only_warn=server != "orders"
    )


def _order_finder(home: Path) -> IsOrder:
    _, reader = Watcher(home, ORDERS, lambda folder, _: OrdersReader(folder / DATABASE_FILE)).current()

    def is_order(text: str) -> bool:
        with suppress(RequestError):
            return bool(find_order(reader, text))
        return False

    return is_order
