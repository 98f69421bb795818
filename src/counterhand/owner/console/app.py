"""The console's routes, and what is done around every screen."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from counterhand.core.errors import CounterhandError, explain
from counterhand.ingest.formats.archives import MAX_FILES
from counterhand.owner.console.access import UPLOAD_PATH, Access
from counterhand.owner.console.screens import (
    ask,
    health,
    importing,
    problems,
    sales,
    setup,
    stock,
    storefront,
)
from counterhand.owner.console.shop import Shop
from counterhand.owner.console.view import View
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.orders.storage import ORDERS

Handler = Callable[[View], Awaitable[Response]]

# By the screen that the menu marks.
ROUTES: dict[str, dict[str, Handler]] = {
    "setup": {
        "GET /": setup.start,
        "GET /setup": setup.overview,
        "POST /setup/details": setup.save,
        "POST /setup/link": setup.link,
        "POST /setup/undo": setup.undo,
        f"POST {UPLOAD_PATH}": importing.upload,
        "GET /setup/confirm": importing.confirm,
        "POST /setup/confirm": importing.begin,
        "POST /setup/discard": importing.discard,
        "GET /job": setup.job,
        "POST /job/cancel": setup.cancel,
    },
    "sales": {"GET /sales": sales.overview, "GET /sales/{name}": sales.grouped},
    "problems": {
        "GET /problems": problems.overview,
        "GET /problems/{cause}": problems.of_cause,
        "GET /order": problems.order,
    },
    "stock": {"GET /stock": stock.overview, "GET /stock/{name}": stock.of_view},
    "storefront": {
        "GET /storefront": storefront.search,
        "GET /storefront/product": storefront.product,
        "GET /storefront/cards": storefront.cards,
        "POST /storefront/call": storefront.call_for_cards,
        "POST /storefront/connect": storefront.connect,
    },
    "ask": {"GET /ask": ask.answer, "POST /ask": ask.ask},
    "health": {
        "GET /health": health.overview,
        "GET /health/assistants": health.assistants,
        "POST /health/sync": health.sync,
        "POST /health/verify": health.verify,
        "POST /health/backup": health.backup,
    },
}
# A screen shows how to begin unless the home has one of these.
_NEEDS = {
    "sales": [ORDERS],
    "problems": [ORDERS],
    "ask": [ORDERS],
    "stock": [ORDERS, CATALOG],
    "storefront": [CATALOG],
    "health": [],
    "setup": [],
}

logger = logging.getLogger(__name__)


def create_app(shop: Shop, access: Access) -> ASGIApp:
    def route(screen: str, method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            view = View(shop, request, access.form_token, screen)
            if method == "GET":
                return await _answer(view, handler)
            async with request.form(max_files=MAX_FILES) as view.form:
                if not access.is_form_token(view.form.get("form_token")):
                    return _problem(view, 403, "Nothing was done", "That page is out of date. Open it again.")
                return await _answer(view, handler)

        return Route(path, endpoint, methods=[method])

    async def on_http_error(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        view = View(shop, request, access.form_token, "")
        if error.status_code in (404, 405):
            return _problem(view, error.status_code, "There is no such page", "Choose one from the menu.")
        return _problem(view, error.status_code, "That did not work", error.detail)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        shop.jobs.cancel()
        await run_in_threadpool(shop.questions.close)

    routes = [
        route(screen, method, path, handler)
        for screen, handlers in ROUTES.items()
        for (method, path), handler in zip(map(str.split, handlers), handlers.values(), strict=True)
    ]
    static = StaticFiles(
        packages=[("counterhand.owner.console", "static"), ("counterhand.owner.pages", "static")]
    )
    app = Starlette(
        routes=[*routes, Mount("/static", static)],
        lifespan=lifespan,
        exception_handlers={
            HTTPException: on_http_error,
            ClientDisconnect: lambda *_: Response(status_code=400),
        },
    )
    return access.guarding(app)


async def _answer(view: View, handler: Handler) -> Response:
    try:
        view.shop.follow_settings()
        await run_in_threadpool(view.shop.repair_orders)
        if (needs := _NEEDS[view.screen]) and not any(map(view.shop.has, needs)):
            return view.page("empty.html")
        return await handler(view)
    except HTTPException:
        raise
    except CounterhandError as error:
        return _problem(view, 400, "That did not work", explain(error))
    except Exception as error:
        logger.exception("%s failed.", view.request.url.path)
        return _problem(view, 500, "Something went wrong", explain(error))


def _problem(view: View, status: int, title: str, problem: str) -> Response:
    return view.page("problem.html", status, title=title, problem=problem, back=f"/{view.screen}")
