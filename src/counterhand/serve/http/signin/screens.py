"""Rendering the sign-in pages from `signin.html`."""

from urllib.parse import urlsplit

from starlette.responses import Response

from counterhand.serve.http.pages import html_page
from counterhand.serve.http.signin.client_documents import is_document_url
from counterhand.serve.http.signin.redirects import host_of, is_on_this_device
from counterhand.serve.http.signin.resources import Resources
from counterhand.serve.http.signin.visits import Visit
from counterhand.serve.http.site import ERROR_HEADER
from counterhand.shoppers.mail.templates import MessageTemplates
from counterhand.shoppers.signin.codes import DIGITS, MINUTES

SIGNIN_PATH = "/signin"
SIGNOUT_PATH = "/signout"

# Any other problem is 400.
_STATUSES = {
    "": 200,
    "signed_out": 200,
    "elsewhere": 403,
    "busy": 429,
    "too_many_codes": 429,
    "down": 503,
    "mail_down": 503,
}


class Screens:
    def __init__(self, issuer: str, templates: MessageTemplates, resources: Resources) -> None:
        self._templates, self._resources = templates, resources
        self._own_host = urlsplit(issuer).netloc

    def form(
        self, step: str, visit: Visit, token: str, email: str = "", problem: str = "", wait_minutes: int = 0
    ) -> Response:
        facts = {"visit": token, "email": email, "problem": problem, "wait_minutes": wait_minutes}
        return self._page(step, _STATUSES.get(problem, 400), client=self._client(visit), **facts)

    def notice(self, name: str) -> Response:
        return self._page(name, _STATUSES.get(name, 400))

    def decided(self) -> Response:
        """An owner's template knows no such step, and shows it as a page that has expired."""
        return self._page("lost", 200, is_decided=True)

    def refusal(self, reason: str, way_back: str, code: str) -> Response:
        way_back_host = host_of(way_back.partition("?")[0])
        page = self._page("refused", 400, reason=reason, way_back=way_back, way_back_host=way_back_host)
        if code:
            page.headers[ERROR_HEADER] = code
        return page

    def mail_facts(self, visit: Visit) -> dict[str, object]:
        """The message has nothing that a client chose, so no stranger can write to a mailbox with it."""
        return {"is_sign_out": visit.terms is None, "site": self._own_host}

    def _client(self, visit: Visit) -> dict[str, object] | None:
        if not (terms := visit.terms):
            return None
        return {
            "name": terms.client_name or self._templates.wording.say("unnamed_app"),
            "host": host_of(terms.redirect_uri),
            "is_on_this_device": is_on_this_device(terms.redirect_uri),
            "publisher": urlsplit(terms.client_id).hostname if is_document_url(terms.client_id) else "",
            "permissions": list(map(str, self._resources.permissions(terms.resource, terms.scopes))),
        }

    def _page(self, step: str, status: int, **facts: object) -> Response:
        blank = dict.fromkeys(("visit", "email", "problem", "reason", "way_back", "way_back_host"), "")
        fixed = {"step": step, "digits": DIGITS, "minutes": MINUTES, "unsubscribe_url": None}
        html = self._templates.render(
            "signin.html", blank | {"client": None, "wait_minutes": 0, "is_decided": False} | facts | fixed
        )
        return html_page(html, status, checks_origin=True, may_leave=step == "consent")
