"""Starting one of our servers as a host does, and talking to it over stdio."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.types import CallToolResult, TextContent, Tool

from counterhand.core.errors import CounterhandError

_PASSED_ON = ("COUNTERHAND_", "STOREFRONT_", "SHOP_DB_PATH", "PYTHON")
_ANSWER_TIMEOUT_SECONDS = 60


def serve_command(server: str, home: Path, *flags: str) -> list[str]:
    # -P keeps a stray counterhand.py or json.py in the host's working directory from being imported.
    return [sys.executable, "-P", "-m", "counterhand", "serve", server, *flags, "--home", str(home)]


@asynccontextmanager
async def connected(server: str, home: Path, *flags: str) -> AsyncIterator[Client]:
    program, *arguments = serve_command(server, home, *flags)
    environment = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    parameters = StdioServerParameters(command=program, args=arguments, env=environment)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            async with Client(
                stdio_client(parameters, log), read_timeout_seconds=_ANSWER_TIMEOUT_SECONDS
            ) as client:
                yield client
        except* MCPError as errors:
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2].removeprefix("Error: ")
            raise CounterhandError(f"The {server} server did not answer. {last_words}".strip()) from errors


def typed_arguments(tool: Tool, written: Mapping[str, str]) -> dict[str, Any]:
    """Command-line text as the types that the tool declares. What does not convert is sent as it is."""
    arguments: dict[str, Any] = dict(written)
    for name, text in written.items():
        kind = tool.input_schema["properties"].get(name, {}).get("type")
        if kind == "integer" and text.isascii() and text.isdecimal() and len(text) < 20:
            arguments[name] = int(text)
    return arguments


def text_of(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))
