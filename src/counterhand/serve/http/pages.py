"""The headers of every page that a shopper sees: no script, no frame, no cache."""

from starlette.responses import HTMLResponse, Response

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src https:; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def html_page(
    html: str, status: int = 200, *, checks_origin: bool = False, may_leave: bool = False
) -> Response:
    """`may_leave` is for a form that is answered by a redirect to another site, which form-action forbids.

    An address may hold a secret, so no other site is told it. With no referrer at all, a browser also hides
    a form's origin, so a page that `checks_origin` tells its own site.
    """
    policies = {
        "Content-Security-Policy": _POLICY if may_leave else f"{_POLICY}; form-action 'self'",
        "Referrer-Policy": "same-origin" if checks_origin else "no-referrer",
    }
    return HTMLResponse(html, status, _HEADERS | policies)
