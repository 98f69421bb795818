"""Store pages from web addresses, and from a linked shop."""

import re
from email.message import Message
from pathlib import PurePosixPath

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.core.text import slug
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import ShopPage
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.sources.pages.folder import page_of, page_text
from counterhand.snapshots.pages.model import StorePage

_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/plain": ".txt",
}
# What Shopify and WordPress show in place of a page that is behind a password.
_PASSWORD_FORM = re.compile(rb'action="/password"|class="post-password-form')


def page_at(url: httpx2.URL, web: WebClient, encoding: str | None) -> StorePage | None:
    """It is named by the last part of its address. None for a draft."""
    response, content_type = web.get(url), Message()
    content_type["Content-Type"] = response.headers.get("content-type", "text/html")
    name = slug(PurePosixPath(url.path).stem) or "home"
    if not (suffix := _SUFFIXES.get(content_type.get_content_type())):
        raise CounterhandError(f'The page "{name}" at {url.host} is not HTML, Markdown or text.')
    if _PASSWORD_FORM.search(response.body):
        raise CounterhandError(f'The page "{name}" at {url.host} is behind a password.')
    encoding = encoding or content_type.get_content_charset()
    return page_of(SourceFile(f"{name}{suffix}", response.body, utc_now(), encoding))


def from_shop(page: ShopPage) -> StorePage | None:
    """None for a page with no text, such as one that is only a form or a picture."""
    title, name = plain_line(page.title), slug(page.handle) or slug(page.title)
    text = page_text(f"{name}.html", page.html)
    return StorePage(name=name, title=title, markdown=f"# {title}\n\n{text}") if name and text else None
