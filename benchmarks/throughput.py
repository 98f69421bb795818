"""Availability over HTTP, with a token, limits and the audit log, beside a tool that does nothing."""

import asyncio
import json
import re
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from benchmarks.bench import Bench, Row
from benchmarks.exports import made_up
from benchmarks.processes import COUNTERHAND, free_port, running, wait_for_port

BARE_SERVER = (sys.executable, "-P", Path(__file__).with_name("bare_server.py"))

_CONNECTIONS, _SHOPPERS, _CALLS, _ROUNDS = 8, 100, 4000, 5
_PROTOCOL = "2026-07-28"


def throughput(bench: Bench) -> Iterator[Row]:
    port, bare_port = free_port(), free_port()
    key = rsa.generate_private_key(65537, 2048)
    ours = (
        *COUNTERHAND,
        "serve",
        "storefront",
        "--http",
        f"127.0.0.1:{port}",
        "--home",
        bench.catalog(bench.small).home,
    )
    with (
        _issuer(key.public_key()) as issuer,
        running(ours, {"COUNTERHAND_AUTH__ISSUER": issuer}) as our_process,
        running([*BARE_SERVER, bare_port]) as bare_process,
    ):
        wait_for_port(port, our_process)
        wait_for_port(bare_port, bare_process)
        claims = {
            "iss": issuer,
            "aud": f"http://127.0.0.1:{port}/mcp",
            "exp": time.time() + 3600,
            "scope": "shop:read",
        }
        tokens = [jwt.encode(claims | {"sub": f"shopper-{n}"}, key, "RS256") for n in range(_SHOPPERS)]
        checks = [
            _request(port, "check_product_availability", {"sku": f"p{goods.id}"}, tokens[at % _SHOPPERS])
            for at, goods in enumerate(islice(made_up(bench.home_depot.titles, bench.small), _CALLS))
        ]
        idle = [_request(bare_port, "nothing", {}, "")] * len(checks)
        # In turns, so that both meet the same machine. The first turn warms them.
        turns = [
            (asyncio.run(_rate(port, checks)), asyncio.run(_rate(bare_port, idle)))
            for _ in range(_ROUNDS + 1)
        ]
    rate, bare_rate = map(median, zip(*turns[1:], strict=True))
    yield Row(
        "Availability over HTTP",
        f"{rate:,.0f} calls/s",
        f"Bare SDK {bare_rate:,.0f} calls/s",
        f"{rate / bare_rate:.0%}",
        "≥ 70%",
        rate >= 0.7 * bare_rate,
    )


def _request(port: int, tool: str, arguments: dict[str, str], token: str) -> bytes:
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


async def _rate(port: int, requests: Sequence[bytes]) -> float:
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
