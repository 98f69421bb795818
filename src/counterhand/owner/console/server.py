"""Running the console on loopback."""

from collections.abc import Callable
from pathlib import Path

import uvicorn

from counterhand.core.errors import CounterhandError
from counterhand.core.sockets import listening_socket
from counterhand.owner.console.access import Access
from counterhand.owner.console.app import create_app
from counterhand.owner.console.shop import Shop

_SHUTDOWN_SECONDS = 2


def serve_console(home: Path, port: int, on_listening: Callable[[str], None]) -> None:
    """`on_listening` is given the address that signs in. With port 0, any free one is taken."""
    shop = Shop(home)
    try:
        listener = listening_socket("127.0.0.1", port)
    except OSError as error:
        raise CounterhandError(f"Cannot listen on port {port}: {error.strerror}. Leave out --port.") from None
    with listener:
        access = Access(listener.getsockname()[1])
        config = uvicorn.Config(
            create_app(shop, access),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="on",
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        on_listening(access.first_address)
        uvicorn.Server(config).run(sockets=[listener])
