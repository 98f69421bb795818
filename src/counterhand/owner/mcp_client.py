"""Starting one of our servers as a host does, and talking to it over stdio."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio.to_thread
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.types import CallToolResult, ElicitRequestParams, ElicitResult, TextContent, Tool

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import NOTICES_KEY, from_json

_INHERITED_PREFIXES = ("COUNTERHAND_", "STOREFRONT_", "SHOP_DB_PATH", "PYTHON", "OTEL_")
_ANSWER_TIMEOUT_SECONDS = 60


def serve_command(server: str, home: Path, *flags: str) -> list[str]:
    # -P keeps a stray counterhand.py or json.py in the host's working directory from being imported.
    return [sys.executable, "-P", "-m", "counterhand", "serve", server, *flags, "--home", str(home)]


@asynccontextmanager
async def connected(
    server: str,
    home: Path,
    *flags: str,
    variables: Mapping[str, str] | None = None,
    on_question: Callable[[str], bool] | None = None,
) -> AsyncIterator[Client]:
    """`variables` replace the owner's environment variables. `on_question` answers elicitations."""
    program, *arguments = serve_command(server, home, *flags)
    prefixes = _INHERITED_PREFIXES if variables is None else ("PYTHON",)
    environment = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
    environment.update(variables or {})

    async def answer(context: object, params: ElicitRequestParams) -> ElicitResult:
        agreed = on_question is not None and await anyio.to_thread.run_sync(on_question, params.message)
        return (
            ElicitResult(action="accept", content={"confirm": True})
            if agreed
            else ElicitResult(action="decline")
        )

    parameters = StdioServerParameters(command=program, args=arguments, env=environment)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            async with Client(
                stdio_client(parameters, log),
                read_timeout_seconds=_ANSWER_TIMEOUT_SECONDS,
                elicitation_callback=answer if on_question else None,
            ) as client:
                yield client
        except* MCPError as errors:
            log.seek(0)
            last_log_line = log.read().strip().rpartition("\n")[2].removeprefix("Error: ")
            raise CounterhandError(f"The {server} server did not answer. {last_log_line}".strip()) from errors


def typed_arguments(tool: Tool, raw_arguments: Mapping[str, str]) -> dict[str, Any]:
    """Convert text to the types in the tool's schema. Text that does not convert is left unchanged."""
    arguments: dict[str, Any] = dict(raw_arguments)
    for name, text in raw_arguments.items():
        kind = tool.input_schema["properties"].get(name, {}).get("type")
        if kind == "integer" and text.isascii() and text.isdecimal() and len(text) < 20:
            arguments[name] = int(text)
    return arguments


def text_of(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


def error_of(result: CallToolResult) -> str:
    """Return a failed call's message, as a `Notice` if it is one."""
    return next(iter(_notices(result)), text_of(result))


def content_of(result: CallToolResult) -> dict[str, Any]:
    """Return the result's fields, with its `warnings` and `data_gaps` as `Notice`s where they are that."""
    content, notices = dict(result.structured_content), _notices(result)
    for field in content.keys() & {"warnings", "data_gaps"}:
        content[field] = [notices.get(sentence, sentence) for sentence in content[field]]
    return content


def _notices(result: CallToolResult) -> dict[str, str]:
    """A notice equals its English sentence, so each is its own key."""
    return {notice: notice for notice in map(from_json, (result.meta or {}).get(NOTICES_KEY, ()))}
