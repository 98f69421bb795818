"""Pages for emailed links. Only a POST changes anything, because mail scanners GET every link."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from counterhand.core.errors import RequestError
from counterhand.serve.http.pages import html_page
from counterhand.shoppers.accounts import is_subscribed, set_subscribed
from counterhand.shoppers.alerts.link_sender import LinkSender
from counterhand.shoppers.alerts.model import Alert
from counterhand.shoppers.alerts.store import AlertStore
from counterhand.shoppers.database import DatabaseDownError
from counterhand.shoppers.links import Link, Purpose
from counterhand.shoppers.mail.templates import MessageTemplates

_STATUSES = {"invalid": 404, "closed": 410, "down": 503}

logger = logging.getLogger(__name__)


class Page(NamedTuple):
    # Owners' templates know these values, so none can be added.
    state: str
    alert: Alert | None = None
    # For a link that came too late: "offered", or what became of the request for a new one.
    new_link: str = ""

    @property
    def http_status(self) -> int:
        return _STATUSES.get(self.state, 200) if self.new_link in ("", "offered") else 200


# Takes the link and the POST body, which is None for a GET.
Action = Callable[[Link, bytes | None], Page]


def link_routes(store: AlertStore, sender: LinkSender, templates: MessageTemplates) -> list[Route]:
    def route(purpose: Purpose, action: Action) -> Route:
        async def respond(request: Request) -> Response:
            link = templates.links.read(request.path_params["token"], purpose, datetime.now(UTC))
            posted = await request.body() if request.method == "POST" else None
            try:
                page = await run_in_threadpool(action, link, posted) if link else Page("invalid")
            except DatabaseDownError as error:
                logger.error("%s", error)
                page = Page("down")
            return html_page(_render(templates, page), page.http_status)

        return Route(f"/alerts/{purpose}/{{token}}", respond, methods=["GET", "POST"])

    _render(templates, Page("invalid"))  # Makes a broken custom template fail at startup.
    return [
        route("confirm", partial(_confirm, store, sender, templates)),
        route("unsubscribe", partial(_unsubscribe, store)),
    ]


def _confirm(
    store: AlertStore, sender: LinkSender, templates: MessageTemplates, link: Link, posted: bytes | None
) -> Page:
    wants_new_link = posted == b"send=again"
    is_agreeing = posted is not None and not wants_new_link and not link.is_expired
    alert = store.get_or_confirm(link.subject, partial(_question, templates) if is_agreeing else None)
    ended = "invalid" if link.is_expired else "closed"
    if alert and (
        alert.status == "expired" or (alert.status == "pending" and (link.is_expired or wants_new_link))
    ):
        if not wants_new_link:
            return Page(ended, alert, "offered")
        try:
            if (alert := store.renew(alert.id)) and alert.status == "pending":
                return Page(ended, alert, sender.send(alert.id))
        except RequestError as error:
            return Page(ended, alert, error.code)
    return Page(alert.status if alert and alert.status in ("pending", "active") else ended, alert)


def _unsubscribe(store: AlertStore, link: Link, posted: bytes | None) -> Page:
    if link.is_expired:
        return Page("invalid")
    if posted is None:
        return Page("subscribed" if is_subscribed(store.database, link.subject) else "unsubscribed")
    # Any other body unsubscribes, because mail clients send one-click requests in either form encoding.
    wanted = posted == b"allow=again"
    set_subscribed(store.database, link.subject, datetime.now(UTC).timestamp(), wanted=wanted)
    return Page("resubscribed" if wanted else "unsubscribed")


def _render(templates: MessageTemplates, page: Page) -> str:
    item, question = (page.alert.title, _question(templates, page.alert)) if page.alert else ("", "")
    facts = {"state": page.state, "new_link": page.new_link, "item": item, "question": question}
    return templates.render("page.html", {**facts, "unsubscribe_url": None})


def _question(templates: MessageTemplates, alert: Alert) -> str:
    return templates.wording.say("pages", "pending", 1, item=alert.title)
