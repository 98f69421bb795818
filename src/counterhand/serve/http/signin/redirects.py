"""Which addresses an assistant may have a shopper sent back to."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from pydantic import AnyUrl, ValidationError

MAX_REDIRECTS = 20
# The longest a redirect may be, and the longest that a client's may be together.
_MAX_LENGTH = 2000
# Narrower than a URL may be, so that a browser reads the host that we show: no user, backslash or fragment.
_REDIRECT = re.compile(
    r"(?P<scheme>https?)://(?P<host>[A-Za-z0-9._-]+|\[::1\])(?::(?P<port>[0-9]{1,5}))?"
    r"(?P<rest>[/?][\w.~:/?@!$&'()*+,;=%\[\]-]*)?",
    re.ASCII,
)
# An app's own scheme is named after its domain (RFC 8252, 7.1), but for these desktop hosts'. Any other name
# may be one that a browser acts on itself, such as javascript, or that hands an address on to the web.
_OWN_SCHEME = re.compile(
    r"(?P<app>(?:[a-z][a-z0-9-]*(?:\.[a-z0-9-]+)+|cursor|vscode|vscode-insiders|windsurf):(?://[A-Za-z0-9._-]+)?)"
    r"(?:/(?!/)[\w.~/-]*)?",
    re.ASCII,
)
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def usable_redirects(uris: Sequence[str]) -> list[str]:
    """Leave out a scheme that is not allowed. Raises `ValueError` for any other fault."""
    usable = [uri for uri in uris if uri.lower().startswith("http") or _OWN_SCHEME.fullmatch(uri)]
    if not 0 < len(usable) <= MAX_REDIRECTS or not all(map(_is_allowed, usable)):
        raise ValueError(
            f"There must be 1 to {MAX_REDIRECTS} redirect URIs. Each starts with https://, with http:// "
            "on loopback or with an app's own scheme such as com.example.app:/, and has no user or fragment."
        )
    if sum(map(len, usable)) > _MAX_LENGTH:
        raise ValueError(f"The redirect URIs may have {_MAX_LENGTH:,} characters together.")
    return usable


def is_registered(uri: str, registered: Sequence[str]) -> bool:
    """Letter for letter, but a program on loopback listens on whichever port is free (RFC 8252)."""
    return _is_allowed(uri) and _without_loopback_port(uri) in map(_without_loopback_port, registered)


def host_of(uri: str) -> str:
    """For an app's own scheme, that is shown too, so that it cannot pass for a website."""
    if own := _OWN_SCHEME.fullmatch(uri):
        return own["app"]
    return match["host"].lower() if (match := _REDIRECT.fullmatch(uri)) else ""


def is_on_this_device(uri: str) -> bool:
    return host_of(uri) in _LOOPBACK or bool(_OWN_SCHEME.fullmatch(uri))


def with_response(uri: str, issuer: str, state: str | None, **response: str) -> str:
    """`iss` tells the client who is answering (RFC 9207). The URI's own query stays as it is."""
    query = urlencode({**response, **({"state": state} if state is not None else {}), "iss": issuer})
    return f"{uri}{'&' if '?' in uri else '?'}{query}"


def _is_allowed(uri: str) -> bool:
    if len(uri) > _MAX_LENGTH or not (_REDIRECT.fullmatch(uri) or _OWN_SCHEME.fullmatch(uri)):
        return False
    try:
        AnyUrl(uri)
    except ValidationError:
        return False
    return uri.startswith("https:") or is_on_this_device(uri)


def _without_loopback_port(uri: str) -> str:
    match = _REDIRECT.fullmatch(uri)
    return (
        f"{match['scheme']}://{match['host']}{match['rest'] or ''}"
        if match and is_on_this_device(uri)
        else uri
    )
