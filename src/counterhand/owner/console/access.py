"""Who may use the console: only the browser that opened its first address, and only from its own pages."""

import secrets
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 500_000_000
UPLOAD_PATH = "/setup/upload"

_MAX_FORM_BYTES = 256 * 1024
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NOT_SIGNED_IN = (
    "This console opens only in the browser that first used its address. To get a new address, stop "
    "`counterhand open` and run it again."
)


def content_policy(image_origins: Iterable[str] = ()) -> str:
    images = " ".join(["'self'", *image_origins])
    return (
        f"default-src 'none'; script-src 'self'; style-src 'self'; img-src {images}; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )


class Access:
    def __init__(self, port: int) -> None:
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._first_token, self._session = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        # Browsers share cookies between ports, so each console names its own.
        self._cookie = f"counterhand-console-{port}"
        self.first_address = f"http://{self._hosts[0]}/?token={self._first_token}"
        # Every form carries it.
        self.form_token = secrets.token_urlsafe(32)

    def guarding(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    for name, value in (_HEADERS | {"Content-Security-Policy": content_policy()}).items():
                        MutableHeaders(scope=message).setdefault(name, value)
                await send(message)

            answer = self._own_answer(Request(scope)) if scope["type"] == "http" else None
            await (answer or app)(scope, receive, with_headers)

        return guarded

    def is_form_token(self, given: object) -> bool:
        return _is_same(str(given), self.form_token)

    def _own_answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        headers, is_read = request.headers, request.method in ("GET", "HEAD")
        if (host := headers.get("host")) not in self._hosts:
            return PlainTextResponse("The console answers only at the address that it printed.", 403)
        is_opened_by_a_link = is_read and headers.get("sec-fetch-dest") == "document"
        is_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if headers.get("origin", f"http://{host}") != f"http://{host}" or (
            is_elsewhere and not is_opened_by_a_link
        ):
            return PlainTextResponse("The console answers only its own pages.", 403)
        token = request.query_params.get("token", "")
        if request.method == "GET" and self._first_token and _is_same(token, self._first_token):
            self._first_token = ""
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self._session, httponly=True, samesite="lax")
            return response
        if not _is_same(request.cookies.get(self._cookie, ""), self._session):
            return PlainTextResponse(_NOT_SIGNED_IN, 401)
        return None if is_read else _size_refusal(request)


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _size_refusal(request: Request) -> Response | None:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return PlainTextResponse("A request must state its length.", 411)
    if request.url.path == UPLOAD_PATH and int(length) > MAX_UPLOAD_BYTES:
        return PlainTextResponse(
            f"Files may have {MAX_UPLOAD_BYTES // 10**6} MB together. Go back, and drop fewer.", 413
        )
    if request.url.path != UPLOAD_PATH and int(length) > _MAX_FORM_BYTES:
        return PlainTextResponse("That form is too large.", 413)
    return None
