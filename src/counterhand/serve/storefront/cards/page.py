"""The HTML resource that renders all cards. Its content security policy allows the catalog's image hosts."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from mcp.server import MethodHandler, MethodMiddleware, ServerRequestContext
from mcp.server.apps import Apps, client_supports_apps
from mcp.types import (
    ListResourcesResult,
    PaginatedRequestParams,
    ReadResourceRequestParams,
    ReadResourceResult,
    Result,
    TextResourceContents,
)

from counterhand.locales import CODES, FALLBACK, language_file
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.watcher import SnapshotSource

CARDS_URI = "ui://storefront/cards.html"
WITH_CARDS = {"ui": {"resourceUri": CARDS_URI}}

_SCRIPTS = ("host.js", "alerts.js", "buying.js", "cards.js")


def cards_extension() -> Apps:
    """Register an empty resource, whose content `CardsPage` supplies on each read."""
    apps = Apps()
    apps.add_html_resource(CARDS_URI, "", name="cards", title="Product cards")
    return apps


class CardsPage(MethodMiddleware):
    def __init__(self, catalogs: SnapshotSource[CatalogReader]) -> None:
        self._catalogs = catalogs

    async def on_list_resources(
        self,
        ctx: ServerRequestContext[Any],
        params: PaginatedRequestParams,
        call_next: MethodHandler[PaginatedRequestParams, ListResourcesResult],
    ) -> ListResourcesResult:
        """Hide the page from hosts without MCP Apps, which would offer it to the user as a document."""
        result = await call_next(ctx, params)
        result.resources = [
            each.model_copy(update={"meta": _meta(self._origins())}) if each.uri == CARDS_URI else each
            for each in result.resources
            if each.uri != CARDS_URI or client_supports_apps(ctx)
        ]
        return result

    async def on_read_resource(
        self,
        ctx: ServerRequestContext[Any],
        params: ReadResourceRequestParams,
        call_next: MethodHandler[ReadResourceRequestParams, Result],
    ) -> Result:
        result = await call_next(ctx, params)
        if params.uri == CARDS_URI and isinstance(result, ReadResourceResult):
            origins, (empty,) = self._origins(), result.contents
            result.contents = [
                TextResourceContents(
                    uri=empty.uri,
                    mime_type=empty.mime_type,
                    text=page_for(origins, self._language()),
                    _meta=_meta(origins),
                )
            ]
        return result

    def _language(self) -> str:
        served = self._catalogs.current_if_any()
        return served[1].language.code if served else "en"

    def _origins(self) -> list[str]:
        served = self._catalogs.current_if_any()
        return served[1].image_origins() if served else []


def _meta(origins: Sequence[str]) -> dict[str, Any]:
    return {"ui": {"csp": {"resourceDomains": list(origins)}, "prefersBorder": False}}


def page_for(origins: Sequence[str], language: str = "en") -> str:
    """The host's CSP would also allow scripts from `origins`, so the page's own CSP allows only images."""
    language = language if language in CODES else FALLBACK
    words, style = language_file(language)["cards"], _file("cards.css")
    script = f"const WORDS = {json.dumps(words, ensure_ascii=False)};\n{''.join(map(_file, _SCRIPTS))}"
    images = " ".join(origins) or "'none'"
    policy = (
        f"default-src 'none'; img-src {images}; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    return Template(_file("page.html")).substitute(
        policy=policy,
        style=style,
        script=script,
        language=language,
        products=html.escape(words["products"]),
        loading=html.escape(words["loading"]),
    )


@cache
def _file(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
