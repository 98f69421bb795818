"""A visit: one browser's way through the pages. It travels in the forms, so starting one stores nothing."""

import hmac
import re
import secrets
import time

import jwt
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from counterhand.serve.http.site import Site
from counterhand.shoppers.signin.model import Authorization, secret_hash

_VISIT_SECONDS = 3600
_COOKIE = "counterhand-browser"


class Visit(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(16))
    # None for signing out.
    terms: Authorization | None = None
    state: str | None = None
    # A form that offers a new code has another ID than the one that asked for the last.
    form_id: str = ""


class Visits:
    """A visit's token is signed and names the browser's cookie, so it also guards the forms against CSRF."""

    def __init__(self, site: Site, key: bytes) -> None:
        self._site, self._key = site, key

    def browser_of(self, request: Request) -> str:
        """Return the browser's cookie, or a new one. It is kept, so that two tabs can each sign in."""
        cookie = request.cookies.get(self._cookie_name(request), "")
        return cookie if re.fullmatch("[0-9a-f]{64}", cookie) else secrets.token_hex(32)

    def set_cookie(self, request: Request, response: Response, browser: str) -> None:
        response.set_cookie(
            self._cookie_name(request),
            browser,
            max_age=_VISIT_SECONDS,
            secure=self._is_https(request),
            httponly=True,
            samesite="lax",
        )

    def with_new_form(self, token: str, form_id: str) -> str:
        """`token` is one that was read. The new one lasts as long, and is for the same browser."""
        claims = jwt.decode(token, options={"verify_signature": False})
        return jwt.encode(claims | {"form_id": form_id}, self._key, "HS256")

    def token(self, visit: Visit, browser: str) -> str:
        claims = {"browser": secret_hash(browser), "exp": int(time.time()) + _VISIT_SECONDS}
        return jwt.encode(visit.model_dump() | claims, self._key, "HS256")

    def read(self, token: str, request: Request) -> Visit | None:
        """None if the token is not ours, has expired, or is another browser's."""
        try:
            claims = jwt.decode(token, self._key, ["HS256"])
        except (jwt.PyJWTError, ValueError, RecursionError):
            return None
        is_same_browser = hmac.compare_digest(claims["browser"], secret_hash(self.browser_of(request)))
        return Visit.model_validate(claims) if is_same_browser else None

    def code_of(self, visit: Visit) -> str:
        """Return the visit's authorization code, which is the same if "Allow" is tapped twice."""
        return hmac.digest(self._key, f"code {visit.id}".encode(), "sha256").hex()

    def is_from_our_page(self, request: Request) -> bool:
        own = f"{'https' if self._is_https(request) else 'http'}://{_host_of(request)}"
        headers = request.headers
        return headers.get("origin", own) == own and headers.get("sec-fetch-site", "none") in (
            "same-origin",
            "none",
        )

    def _cookie_name(self, request: Request) -> str:
        """With this prefix, no other host of the shop's domain can set the cookie."""
        return f"__Host-{_COOKIE}" if self._is_https(request) else _COOKIE

    def _is_https(self, request: Request) -> bool:
        return request.url.scheme == "https" or f"https://{_host_of(request)}" == self._site.public_url


def _host_of(request: Request) -> str:
    return request.headers.get("host", "").removesuffix(":443")
