"""A storefront on loopback with sign-in, and a client quick enough to load it."""

import asyncio
import json
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any, NamedTuple

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from benchmarks.processes import COUNTERHAND, free_port, running, wait_for_port

_CONNECTIONS, _SHOPPERS = 8, 100
_PROTOCOL = "2026-07-28"


class Storefront(NamedTuple):
    port: int
    pid: int
    tokens: list[str]


@contextmanager
def signed_in_storefront(home: Path, variables: Mapping[str, str] = {}) -> Iterator[Storefront]:
    port, key = free_port(), rsa.generate_private_key(65537, 2048)
    command = (*COUNTERHAND, "serve", "storefront", "--http", f"127.0.0.1:{port}", "--home", home)
    with (
        _issuer(key.public_key()) as issuer,
        running(command, {"COUNTERHAND_AUTH__ISSUER": issuer, **variables}) as process,
    ):
        wait_for_port(port, process)
        claims = {"iss": issuer, "aud": f"http://127.0.0.1:{port}/mcp", "exp": time.time() + 7200}
        claims["scope"] = "shop:read shop:alerts"
        tokens = [jwt.encode(claims | {"sub": f"shopper-{n}"}, key, "RS256") for n in range(_SHOPPERS)]
        yield Storefront(port, process.pid, tokens)


def request_for(port: int, tool: str, arguments: dict[str, str], token: str) -> bytes:
    meta = {
        "io.modelcontextprotocol/protocolVersion": _PROTOCOL,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    lines = [
        *("POST /mcp HTTP/1.1", f"Host: 127.0.0.1:{port}", "Accept: application/json, text/event-stream"),
        *(
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
            f"MCP-Protocol-Version: {_PROTOCOL}",
        ),
        *(
            "Mcp-Method: tools/call",
            f"Mcp-Name: {tool}",
            *([f"Authorization: Bearer {token}"] if token else []),
        ),
    ]
    return "\r\n".join([*lines, "", body]).encode()


async def calls_per_second(port: int, requests: Sequence[bytes]) -> float:
    """Written by hand, because an HTTP library would be slower than either server."""
    waiting = iter(requests)

    async def keep_asking() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in waiting:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", head)
            body = await (
                reader.readexactly(int(length[1])) if length else reader.readuntil(b"\r\n0\r\n\r\n")
            )
            if b'"isError":false' not in body:
                raise RuntimeError(f"A call failed: {head + body!r}")
        writer.close()

    started = time.perf_counter()
    await asyncio.gather(*(keep_asking() for _ in range(_CONNECTIONS)))
    return len(requests) / (time.perf_counter() - started)


@contextmanager
def _issuer(key: rsa.RSAPublicKey) -> Iterator[str]:
    """Publishes one key, as an OpenID provider does."""

    class Publisher(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            keys = [jwt.algorithms.RSAAlgorithm.to_jwk(key, as_dict=True)]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"issuer": url, "jwks_uri": f"{url}/keys", "keys": keys}).encode())

        def log_message(self, *_: Any) -> None:
            """It has nothing to tell."""

    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
