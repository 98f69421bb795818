"""A server's listen address and public URL, validated at startup."""

import re
from dataclasses import dataclass

from starlette.requests import Request

from counterhand.core.errors import CounterhandError
from counterhand.core.text import quoted
from counterhand.serve.auth.callers import network_of
from counterhand.settings.hosting import is_loopback
from counterhand.settings.loading import Settings

MCP_PATH = "/mcp"
UCP_PATH = "/ucp/mcp"
UCP_PROFILE_PATH = "/.well-known/ucp"
METADATA_PATH = "/.well-known/oauth-protected-resource"
ISSUER_METADATA_PATH = "/.well-known/oauth-authorization-server"
# Names the cause of a page's refusal, for programs.
ERROR_HEADER = "Counterhand-Error"


@dataclass(frozen=True)
class Site:
    server: str
    public_url: str
    # The allowed values of the Host and Origin headers.
    hosts: list[str]
    origins: list[str]
    path: str = MCP_PATH

    @property
    def resource(self) -> str:
        return self.public_url + self.path

    @property
    def metadata_url(self) -> str:
        return self.public_url + METADATA_PATH + self.path


def caller_network(request: Request) -> str:
    return network_of(request.client.host if request.client else "")


def split_address(address: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", address)
    if not match or int(match[3]) > 65535:
        raise CounterhandError(f"--http takes HOST:PORT, such as 127.0.0.1:8000, not {quoted(address)}.")
    return match[1] or match[2], int(match[3])


def _check_sign_in(server: str, settings: Settings) -> None:
    auth = settings.auth
    if not auth.has_sign_in and not settings.http.public_browsing:
        raise CounterhandError(
            "Over HTTP every request needs a token, and nothing issues any. For sign-in by an emailed code, "
            "set auth.builtin = true. Set auth.issuer to your OpenID provider, or set http.public_browsing = "
            "true to open the read tools to everyone."
        )
    if not auth.builtin:
        return
    if auth.issuer:
        raise CounterhandError("Both auth.builtin and auth.issuer are set. Keep one way to sign in.")
    if server == "storefront" and not settings.can_send:
        raise CounterhandError("auth.builtin signs shoppers in by email, so set mail.host and mail.sender.")
    if server == "services" and not settings.http.public_url:
        raise CounterhandError(
            "With auth.builtin, shoppers sign in at the storefront. Set http.public_url to its address, and "
            "http.services_url to this server's."
        )


def site_of(server: str, host: str, port: int, settings: Settings) -> Site:
    http = settings.http
    _check_sign_in(server, settings)
    if bool(http.tls_certificate) != bool(http.tls_key):
        raise CounterhandError("http.tls_certificate and http.tls_key go together.")
    configured_url = (server == "services" and http.services_url) or http.public_url
    loopback_origins: list[str] = []
    if is_loopback(host):
        scheme = "https" if http.tls_key else "http"
        names = dict.fromkeys((f"[{host}]" if ":" in host else host, "localhost"))
        loopback_origins = [f"{scheme}://{name}:{port}" for name in names]
    elif not configured_url:
        raise CounterhandError(
            f"To listen on {host}, set http.public_url to the address that assistants use."
        )
    elif not (http.tls_key or http.trusted_proxies):
        raise CounterhandError(
            f"On {host}, tokens would cross the network in the clear. Set http.tls_certificate and "
            "http.tls_key, or name the proxy that ends TLS in http.trusted_proxies."
        )
    origins = [configured_url, *loopback_origins] if configured_url else loopback_origins
    hosts = [origin.partition("://")[2] for origin in origins]
    return Site(server, origins[0], [*hosts, f"{hosts[0]}:443"], [*origins, *http.allowed_origins])
