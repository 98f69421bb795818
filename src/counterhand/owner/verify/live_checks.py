"""Checks of the live address, from outside, as a shopper's assistant meets it."""

import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.text import counted
from counterhand.owner.service.parts import public_servers
from counterhand.owner.verify.evidence import CheckResult
from counterhand.serve.auth.tokens import metadata_urls
from counterhand.serve.http.site import ERROR_HEADER, MCP_PATH, METADATA_PATH
from counterhand.settings.loading import Settings
from counterhand.shoppers.database import ShopperDatabase, has_database
from counterhand.shoppers.signin.trial import trial_token

_TIMEOUT_SECONDS = 15
_FEWEST_DAYS_LEFT = 7
_PROTOCOL = "2026-07-28"


class _FailedError(Exception):
    """The message says what the owner should look at."""


class _UncheckedError(Exception):
    """A check cannot be made here, which is only a warning."""


def check_live(url: str, home: Path, settings: Settings) -> Iterator[CheckResult]:
    yield (certificate := _outcome("certificate", lambda: _certificate(httpx2.URL(url))))
    if certificate.state == "fail":
        return
    with httpx2.Client(base_url=url, timeout=_TIMEOUT_SECONDS) as web:
        live = _LiveShop(url, web, home, settings)
        yield _outcome("ready", live.ready)
        yield _outcome("metadata", live.metadata)
        if live.takes_documents and settings.auth.document_to_verify:
            yield _outcome("assistants' metadata", live.document)
        yield _outcome("search", live.search)
        yield _outcome("needs sign-in", live.needs_sign_in)


def _outcome(name: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult.of("live", name, [], check())
    except (_FailedError, _UncheckedError, CounterhandError, httpx2.HTTPError) as error:
        problem = str(error) or "no answer came in time"
        return CheckResult.of("live", name, [problem], "", only_warn=isinstance(error, _UncheckedError))
    except (ValueError, LookupError, TypeError, AttributeError):
        return CheckResult.of("live", name, ["the answer is not Counterhand's. Is this its address?"], "")


def _certificate(url: httpx2.URL) -> str:
    host, is_https = url.raw_host.decode(), url.scheme == "https"
    try:
        with socket.create_connection(
            (host, url.port or (443 if is_https else 80)), _TIMEOUT_SECONDS
        ) as plain:
            if not is_https:
                raise _UncheckedError("there is none, which will do only on this machine")
            with httpx2.create_ssl_context().wrap_socket(plain, server_hostname=host) as secure:
                ends = ssl.cert_time_to_seconds(str((secure.getpeercert() or {})["notAfter"]))
    except socket.gaierror:
        raise _FailedError(f"{host} has no address yet. Add its A record, and wait a few minutes") from None
    except ssl.SSLError as error:
        reason = getattr(error, "verify_message", None) or error.reason
        raise _FailedError(f"{host} has no valid one ({reason}). See: journalctl -u caddy") from None
    except OSError as error:
        raise _FailedError(
            f"{host} does not answer ({error.strerror or error}). Is it running, and is its port open?"
        ) from None
    left = f"valid for {counted(days := int((ends - time.time()) // 86_400), 'more day')}"
    if days < _FEWEST_DAYS_LEFT:
        raise _UncheckedError(f"{left}. See that it is renewed")
    return left


class _LiveShop:
    def __init__(self, url: str, web: httpx2.Client, home: Path, settings: Settings) -> None:
        self._url, self._web, self._home, self._settings = url, web, home, settings
        self._issuer, self.takes_documents = "", False

    def ready(self) -> str:
        reply = self._web.get("/readyz")
        if reply.status_code in (502, 504):
            raise _FailedError("the proxy answers, but Counterhand does not. See: journalctl -u counterhand")
        if missing := [name for name, is_up in reply.json().items() if is_up is not True]:
            raise _FailedError(f"it lacks its {' and '.join(missing)}")
        return "it has its data"

    def metadata(self) -> str:
        reply = self._web.get(METADATA_PATH + MCP_PATH)
        if reply.status_code == 404:
            raise _UncheckedError("nobody can sign in, so there are no alerts. Set auth.builtin = true")
        if reply.status_code == 421 or (described := reply.json())["resource"] != self._url + MCP_PATH:
            raise _FailedError(
                f"the server knows itself by another address. Set http.public_url to {self._url}"
            )
        self._issuer = issuer = described["authorization_servers"][0]
        replies = (self._web.get(url) for url in metadata_urls(issuer))
        found: dict[str, Any] = next((each.json() for each in replies if each.status_code == 200), {})
        if found.get("issuer") != issuer:
            raise _FailedError(f"{issuer} publishes no metadata under exactly that name")
        if "S256" not in found.get("code_challenge_methods_supported", ()):
            raise _FailedError(f"{issuer} does not offer PKCE with S256, so assistants refuse it")
        if not (found.get("registration_endpoint") or found.get("client_id_metadata_document_supported")):
            raise _UncheckedError(f"{issuer} lets no assistant register, so each needs a client ID from you")
        self.takes_documents = issuer == self._url and bool(
            found.get("client_id_metadata_document_supported")
        )
        return f"assistants can sign in at {issuer}"

    def document(self) -> str:
        """The server is asked to fetch it, since this command may run on another network."""
        address = self._settings.auth.document_to_verify
        reply = self._web.get("/authorize", params={"client_id": address})
        if reply.headers.get(ERROR_HEADER):
            raise _UncheckedError(
                f"the server cannot fetch {address}, so that assistant cannot sign anyone in. Set "
                "auth.client_documents = false and restart, and assistants will register instead"
            )
        return f"the server can fetch {address}"

    def search(self) -> str:
        is_services = self._url == self._settings.http.services_url or public_servers(
            self._home, self._settings
        ) == ["services"]
        tool, noun = ("search_services", "service") if is_services else ("search_products", "product")
        reply = self._call(tool)
        if reply.status_code == 401:
            with self._token() as token:
                reply = self._call(tool, token)
        if reply.status_code == 401:
            raise _FailedError(f"it refuses this home's token. Does it serve another home than {self._home}?")
        result = reply.raise_for_status().json()["result"]
        if result.get("isError") or not result["structuredContent"]["matched_count"]:
            raise _FailedError(
                result["content"][0]["text"] if result.get("isError") else f"it finds no {noun}"
            )
        return f"it finds {counted(result['structuredContent']['matched_count'], noun)}"

    def needs_sign_in(self) -> str:
        for tool in ("list_my_alerts", "create_back_in_stock_alert", "list_my_orders"):
            reply = self._call(tool)
            if reply.status_code == 401 and "resource_metadata" in reply.headers.get("www-authenticate", ""):
                continue
            result = reply.raise_for_status().json()["result"]
            if result.get("_meta", {}).get("counterhand/error") not in ("not_signed_in", "unknown_tool"):
                raise _FailedError(f"{tool} does not ask a stranger to sign in")
        return "alerts and orders are refused to a stranger"

    @contextmanager
    def _token(self) -> Iterator[str]:
        if self._issuer != self._url or not has_database(self._home, self._settings.alerts):
            raise _UncheckedError("it needs a sign-in that only a shopper can make. Try it in an assistant")
        database = ShopperDatabase(self._home, self._settings.alerts)
        with trial_token(self._home, self._settings, database, self._url, self._url + MCP_PATH) as token:
            yield token

    def _call(self, tool: str, token: str = "") -> httpx2.Response:
        """Made by hand, because the SDK's client hides the status and its challenge."""
        meta: dict[str, Any] = {
            "io.modelcontextprotocol/protocolVersion": _PROTOCOL,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": _PROTOCOL}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": tool}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        params = {"name": tool, "arguments": {}, "_meta": meta}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return self._web.post(MCP_PATH, json=message, headers=headers)
