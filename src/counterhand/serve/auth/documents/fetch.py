"""Fetching a document from an untrusted, caller-supplied URL."""

import re
import socket
import ssl
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import anyio
import anyio.to_thread
import httpx2

from counterhand import __version__
from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.serve.auth.documents.url_checks import check_resolved, port_of

MAX_BYTES = 256 * 1024
MAX_SECONDS = 5

_MAX_ADDRESSES_TRIED = 4
_SECONDS_TO_CONNECT = 2


class Fetched(NamedTuple):
    body: bytes
    max_age: int


async def fetch(url: httpx2.URL, tls: ssl.SSLContext, *, allow_loopback: bool) -> Fetched:
    try:
        with anyio.fail_after(MAX_SECONDS):
            addresses = await _resolve(url)
            check_resolved(url, addresses, allow_loopback=allow_loopback)
            *firsts, last = addresses[:_MAX_ADDRESSES_TRIED]
            for address in firsts:
                with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                    return await _get(url, address, tls)
            return await _get(url, last, tls)
    except (TimeoutError, httpx2.TimeoutException):
        raise DocumentError(
            "unreachable", f"The document did not arrive within {MAX_SECONDS} seconds."
        ) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError):
        raise DocumentError(
            "unreachable", "The document's host gave no answer, or no valid certificate."
        ) from None


async def _resolve(url: httpx2.URL) -> list[str]:
    """Resolve in a dedicated thread, because a few slow lookups would fill the event loop's small pool."""
    look_up = partial(socket.getaddrinfo, url.raw_host, port_of(url), type=socket.SOCK_STREAM)
    try:
        found = await anyio.to_thread.run_sync(
            look_up, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
        )
    except (OSError, UnicodeError):
        raise DocumentError("bad_url", "The document's host name does not resolve.") from None
    return list(dict.fromkeys(str(each[4][0]) for each in found))


async def _get(url: httpx2.URL, address: str, tls: ssl.SSLContext) -> Fetched:
    """Connects to the address that was checked, since the name might resolve to another by now."""
    headers = {
        "Host": url.netloc.decode("ascii"),
        "Accept": "application/json",
        # No compression, so that the size limit also bounds memory use.
        "Accept-Encoding": "identity",
        "User-Agent": f"Counterhand/{__version__}",
    }
    timeout = httpx2.Timeout(None, connect=_SECONDS_TO_CONNECT)
    async with (
        httpx2.AsyncClient(verify=tls, trust_env=False, follow_redirects=False, timeout=timeout) as client,
        client.stream(
            "GET",
            url.copy_with(host=address),
            headers=headers,
            extensions={"sni_hostname": url.raw_host.decode("ascii")},
        ) as reply,
    ):
        if not reply.is_success:
            advice = " Redirects are not followed." if reply.is_redirect else ""
            raise DocumentError("unreachable", f"The document's host answered {reply.status_code}.{advice}")
        body = bytearray()
        async for chunk in reply.aiter_raw():
            body += chunk
            if len(body) > MAX_BYTES:
                raise DocumentError("malformed", f"A document may have {MAX_BYTES // 1024} KiB.")
        max_age = re.search(r"\bmax-age=([0-9]{1,9})", reply.headers.get("cache-control", ""))
        return Fetched(bytes(body), int(max_age[1]) if max_age else 0)
