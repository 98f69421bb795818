"""The console's application: what is done around every screen."""

import asyncio
import logging
from collections.abc import AsyncIterator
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
from counterhand.owner.console.access import Access
from counterhand.owner.console.clock import sync_by_the_clock
from counterhand.owner.console.routes import NEEDS, ROUTES, Handler
from counterhand.owner.console.shop import Shop
from counterhand.owner.console.view import View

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
        clock = asyncio.create_task(sync_by_the_clock(shop))
        yield
        clock.cancel()
        shop.jobs.cancel()
        shop.rounds.cancel()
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
        if (needs := NEEDS.get(view.screen)) and not needs & view.shop.served:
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
