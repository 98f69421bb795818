"""Listening on a port."""

import socket


def listening_socket(host: str, port: int) -> socket.socket:
    """Raises `OSError`. With port 0, any free one is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as bound:
        # asyncio disables Nagle's algorithm only on sockets whose protocol is IPPROTO_TCP.
        return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
