"""SSRF checks on caller-supplied URLs. Nothing here touches the network."""

import re
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network

import httpx2

from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.settings.hosting import is_loopback

_GLOBAL_UNICAST = ip_network("2000::/3")
# Ranges that some versions of Python call global: protocol assignments, tunnels that lead to any IPv4
# address, documentation, and the address at which Azure serves a machine its own settings.
_NOT_PUBLIC = tuple(
    map(
        ip_network,
        ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20"),
    )
)
_NOT_PUBLIC_MESSAGE = "The document must be on a public address."


def is_public(text: str) -> bool:
    address = ip_address(text)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _NOT_PUBLIC)


def checked_url(text: str, *, allow_loopback: bool) -> httpx2.URL:
    """Parse the URL and apply the checks that need no DNS lookup."""
    try:
        url = httpx2.URL(text).copy_with(fragment=None)
        host = url.raw_host.decode("ascii")
    except (httpx2.InvalidURL, ValueError):
        raise DocumentError("bad_url", "The document's address is not a URL.") from None
    is_allowed_loopback = allow_loopback and is_loopback(host)
    if url.scheme != "https" and not (url.scheme == "http" and is_allowed_loopback):
        raise DocumentError("bad_url", "The document's address must start with https://.")
    if url.userinfo or not re.fullmatch(r"[\w.:-]{1,253}", host) or not 0 < port_of(url) < 65536:
        raise DocumentError("bad_url", "The document's address needs a valid host and port, and no password.")
    if not is_allowed_loopback:
        with suppress(ValueError):
            check_resolved(url, [host], allow_loopback=False)
        if is_loopback(host):
            raise DocumentError("bad_url", _NOT_PUBLIC_MESSAGE)
    return url


def check_resolved(url: httpx2.URL, addresses: Sequence[str], *, allow_loopback: bool) -> None:
    """Reject the host if any of its addresses is not allowed."""
    is_on_loopback = allow_loopback and all(map(is_loopback, addresses))
    if not addresses or not (is_on_loopback or (url.scheme == "https" and all(map(is_public, addresses)))):
        raise DocumentError("bad_url", _NOT_PUBLIC_MESSAGE)


def port_of(url: httpx2.URL) -> int:
    return {"https": 443, "http": 80}[url.scheme] if url.port is None else url.port
