"""Which processes the service consists of. Faults in the settings are found before any starts."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from counterhand.core.errors import CounterhandError
from counterhand.serve.http.site import site_of, split_address
from counterhand.settings.hosting import is_loopback
from counterhand.settings.loading import Settings
from counterhand.shoppers.mail.channels import configured_channel
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.services.model import SERVICES

DEFAULT_PORT = 8000


class Part(NamedTuple):
    name: str
    # Of the `counterhand` command.
    arguments: list[str]


def public_servers(home: Path, settings: Settings) -> list[str]:
    """Beside a storefront, the services server runs only if it has an address of its own."""
    has_products = is_published(home, CATALOG) or settings.sources.products
    has_services = is_published(home, SERVICES) or settings.sources.services
    if settings.http.services_url and settings.http.services_url != settings.http.public_url:
        return ["storefront", "services"] if has_products or settings.auth.builtin else ["services"]
    return ["services"] if has_services and not (has_products or settings.auth.builtin) else ["storefront"]


def service_parts(
    home: Path, settings: Settings, address: str | None, workers: int, every: str
) -> list[Part]:
    """The first server listens on `address`, and a second on the next port."""
    host, port = split_address(address or _own_address(settings))
    if not port:
        raise CounterhandError(
            "--http needs a fixed port, since a server that is started again must keep it."
        )
    parts = []
    for own_port, server in enumerate(public_servers(home, settings), port):
        site_of(server, host, own_port, settings)
        listen = f"[{host}]:{own_port}" if ":" in host else f"{host}:{own_port}"
        parts.append(Part(server, ["serve", server, "--http", listen, "--workers", str(workers)]))
    channel = configured_channel(settings)
    if channel or settings.sources.are_named or settings.owner.email:
        parts.append(Part("sync", ["sync", "--every", every]))
    return [*parts, Part("mail", ["alerts", "deliver", "--watch"])] if channel else parts


def _own_address(settings: Settings) -> str:
    url = urlsplit(settings.http.public_url)
    is_direct = url.scheme == "http" or settings.http.tls_key
    return (
        url.netloc
        if is_direct and url.port and is_loopback(url.hostname or "")
        else f"127.0.0.1:{DEFAULT_PORT}"
    )
