"""One request: what it asks for, and the ways to answer it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlencode

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from counterhand.core.text import clean_line
from counterhand.owner.console import formats, words
from counterhand.owner.console.shop import Shop
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.rendering import templates_of


@dataclass
class View:
    shop: Shop
    request: Request
    form_token: str
    # The screen that the menu marks.
    screen: str
    form: FormData = field(default_factory=FormData)

    def asked(self, name: str, default: str = "") -> str:
        return self.request.query_params.get(name, "").strip() or default

    def sent(self, name: str) -> str:
        value = self.form.get(name, "")
        return value.strip() if isinstance(value, str) else ""

    def url(self, path: str = "", **changes: object) -> str:
        """Return an address with this one's range and filters. A blank value removes one."""
        asked = self.request.query_params
        # A page and an order belong to one list.
        dropped = ("cursor", "start", "saved", *(("sort", "order") if path else ()))
        query = {name: asked.getlist(name) for name in asked if name not in dropped}
        return address(path or self.request.url.path, **(query | changes))

    def all_asked(self, name: str) -> list[str]:
        return self.request.query_params.getlist(name)

    def sent_lines(self, name: str) -> list[str]:
        return list(filter(None, map(str.strip, self.sent(name).splitlines())))

    def page(self, template: str, status: int = 200, **facts: object) -> Response:
        shop = self.shop.settings.shop
        shared = {
            "view": self,
            "shop_name": clean_line(shop.name),
            "job": self.shop.jobs.running,
            "words": words,
            "formats": formats,
            "money": formats.money,
            "time": partial(formats.time, zone=shop.zone),
            "address": address,
        }
        return HTMLResponse(templates_of(__package__).get_template(template).render(shared | facts), status)


def address(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
    return f"{path}?{given}" if given else path


def see(path: str, **query: object) -> Response:
    return RedirectResponse(address(path, **query), 303)


def notices(results: Iterable[Result | Mapping[str, list[str]]], name: str) -> list[str]:
    """Return the results' `warnings` or `data_gaps`, once each."""
    return list(dict.fromkeys(message for result in results for message in result.get(name, ())))
