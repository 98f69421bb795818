"""The demo shop's pictures. They are drawn, and served on loopback in place of a real shop's host."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from counterhand.core.text import slug


def picture_path(shape: str, color: str) -> str:
    return f"/{shape}-{slug(color)}.svg"


@contextmanager
def serving_pictures() -> Iterator[str]:
    """Yield the address that each `picture_path` follows."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if not (picture := _pictures().get(self.path)):
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "image/svg+xml")
        self.end_headers()
        self.wfile.write(picture.encode())

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is kept for the console's address."""


@cache
def _pictures() -> dict[str, str]:
    drawings = tomllib.loads(Path(__file__).with_name("drawings.toml").read_text("utf-8"))
    return {
        picture_path(shape, color): (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 150" stroke-linejoin="round">'
            '<rect width="200" height="150" fill="#eeebe4"/>'
            f'<path d="{outline}" fill="{fill}" stroke="{fill}" stroke-width="4"/>'
            f'<path d="{seams}" fill="none" stroke="#fff" stroke-opacity=".45" stroke-width="2"/></svg>'
        )
        for shape, (outline, seams) in drawings["shapes"].items()
        for color, fill in drawings["colors"].items()
    }
