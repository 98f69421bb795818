"""Running the HTTP server, in one process or several."""

import logging
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from counterhand.core.errors import CounterhandError
from counterhand.core.processes import stop_with_parent
from counterhand.core.sockets import listening_socket
from counterhand.serve.http.app import create_app
from counterhand.serve.http.site import Site, site_of, split_address
from counterhand.settings.loading import Settings, load_settings

_SHUTDOWN_SECONDS = 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _AppFactory:
    """Creates the app. It is pickled and sent to each worker process."""

    site: Site
    home: Path
    settings: Settings
    keep_sessions: bool
    is_worker: bool = False

    def __call__(self) -> ASGIApp:
        logging.basicConfig(level=logging.WARNING, format="%(levelname)s: %(message)s")
        if self.is_worker:
            stop_with_parent()
        return create_app(self.site, self.home, self.settings, keep_sessions=self.keep_sessions)


def serve_http(server: str, home: Path, address: str, workers: int) -> None:
    settings, (host, port) = load_settings(home), split_address(address)
    http = settings.http
    site_of(server, host, port, settings)  # Validates the settings before the port is bound.
    certificate, key = _tls_files(home, settings)
    with _bound(host, port) as listener:
        site = site_of(server, host, listener.getsockname()[1], settings)
        # Workers share one port, so a session's next request may reach any of them.
        factory = _AppFactory(site, home, settings, http.keep_sessions and workers == 1)
        app = factory()
        if workers > 1 and not settings.limits.redis_url:
            logger.warning("Each of the %d workers counts calls alone. Set limits.redis_url.", workers)
        config = uvicorn.Config(
            replace(factory, is_worker=True) if workers > 1 else app,
            factory=workers > 1,
            workers=workers,
            log_config=None,
            # A link's path contains its secret token, and the audit log already records calls.
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="on",
            proxy_headers=bool(http.trusted_proxies),
            forwarded_allow_ips=list(http.trusted_proxies),
            ssl_certfile=certificate,
            ssl_keyfile=key,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        logger.info("Serving %s at %s", server, site.resource)
        if workers > 1:
            Multiprocess(config, sockets=[listener]).run()
        else:
            uvicorn.Server(config).run(sockets=[listener])


def _bound(host: str, port: int) -> socket.socket:
    try:
        return listening_socket(host, port)
    except OSError as error:
        raise CounterhandError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None


def _tls_files(home: Path, settings: Settings) -> tuple[str | None, str | None]:
    if not settings.http.tls_key:
        return None, None
    certificate, key = (
        str(home / Path(name).expanduser()) for name in (settings.http.tls_certificate, settings.http.tls_key)
    )
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise CounterhandError(
            f"{certificate} and {key} are not a PEM certificate and its key: {error}."
        ) from None
    return certificate, key
