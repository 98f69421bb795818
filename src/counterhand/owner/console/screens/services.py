"""Storefront: trying the services and the store pages, as a client's assistant would."""

import json

from starlette.responses import Response

from counterhand.core.errors import RequestError, explain
from counterhand.ingest.pipeline.pages import served_pages
from counterhand.owner.connect.hosts import HOSTS
from counterhand.owner.console.view import View, address, see
from counterhand.owner.own_calls import Result
from counterhand.owner.pages.tables import Cell, Table

_MOST_MATCHES = 5


async def search(view: View) -> Response:
    if "services" not in view.shop.served:
        return see("/storefront")
    asked: Result = {name: view.asked(name) for name in ("query", "category", "cursor")}
    found, problem = await _tried(
        view, "search_services", asked | {"limit": _MOST_MATCHES if asked["query"] else None}
    )
    tables = [
        _table("What the assistant is told", "", found.get("matches", []), found.get("matched_count", 0)),
        _table("Related", "Found by other endings, typos or meaning.", found.get("related", []), 0),
    ]
    return view.page(
        "services.html",
        400 if problem else 200,
        problem=problem,
        found=found,
        tables=[each for each in tables if each.rows],
        told=_word_for_word(found),
        hosts=HOSTS,
    )


async def service(view: View) -> Response:
    found = await view.shop.services("get_service", service_id=view.asked("id"))
    return view.page("service.html", service=found["service"], told=_word_for_word(found))


async def search_pages(view: View) -> Response:
    if "pages" not in view.shop.served:
        return see("/storefront")
    query = view.asked("query")
    found, problem = await _tried(view, "search_store_pages", {"query": query}) if query else ({}, "")
    return view.page(
        "pages.html",
        400 if problem else 200,
        problem=problem,
        found=found,
        pages=served_pages(view.shop.home),
        told=_word_for_word(found),
        hosts=HOSTS,
    )


async def _tried(view: View, tool: str, arguments: Result) -> tuple[Result, str]:
    """Return the result, or else what an assistant would be told is wrong."""
    try:
        return await view.shop.services(tool, **arguments), ""
    except RequestError as error:
        return {}, explain(error)


def _word_for_word(result: Result) -> str:
    return json.dumps(result, ensure_ascii=False, indent=2)


def _price(price: Result) -> str:
    """The owner's own wording, with the currency that an assistant is told beside it."""
    return f"{price['text']} ({price['currency']})" if price["currency"] else str(price["text"])


def _table(title: str, about: str, offers: list[Result], count: int) -> Table:
    rows = [
        (
            Cell(each["name"], link=address("/storefront/service", id=each["id"])),
            each.get("category"),
            _price(each["price"]) if "price" in each else None,
            each.get("duration_minutes"),
        )
        for each in offers
    ]
    return Table(
        title, about, ("Service", "Category", "Price", "Minutes"), rows, count
    ).without_unknown_figures()
