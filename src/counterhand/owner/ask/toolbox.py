"""A running server's tools, for code that waits on a model and a human in turn."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError

from counterhand.core.errors import CounterhandError
from counterhand.owner.ask.models.chat import ToolSpec
from counterhand.owner.mcp_client import connected, content_of, error_of


class Outcome(NamedTuple):
    result: dict[str, Any] | None = None
    error: str | None = None


class Toolbox(Protocol):
    instructions: str
    tools: list[ToolSpec]

    def call(self, name: str, arguments: dict[str, Any]) -> Outcome: ...


class _ServerTools:
    def __init__(self, server: str, portal: BlockingPortal, client: Client) -> None:
        self._server, self._portal, self._client = server, portal, client
        self.instructions = client.instructions or ""
        self.tools = [
            ToolSpec(tool.name, tool.description or "", tool.input_schema)
            for tool in portal.call(client.list_tools).tools
        ]

    def call(self, name: str, arguments: dict[str, Any]) -> Outcome:
        try:
            result = self._portal.call(self._client.call_tool, name, arguments)
        except MCPError as error:
            raise CounterhandError(
                f"The {self._server} server stopped answering ({error}). Ask again."
            ) from None
        return Outcome(error=error_of(result)) if result.is_error else Outcome(content_of(result))


@contextmanager
def open_toolbox(
    server: str, home: Path, variables: Mapping[str, str], flags: Sequence[str] = ()
) -> Iterator[Toolbox]:
    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(connected(server, home, *flags, variables=variables))
        client = connection.__enter__()
        try:
            yield _ServerTools(server, portal, client)
        finally:
            # Not told of an exception, which the client's task groups would wrap.
            connection.__exit__(None, None, None)
