"""`import pages`: publish the pages in folders, at web addresses and in a linked shop."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.core.shop_platform import platform_named
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import ShopPage
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.downloads import is_web_address, parsed_address, web_client
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.publish import new_snapshot, withdraw
from counterhand.ingest.sources.pages.folder import MAX_PAGES, open_page_files, read_pages
from counterhand.ingest.sources.pages.web import from_shop, page_at
from counterhand.settings.loading import Settings, load_settings
from counterhand.settings.writing import set_settings
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.pages.model import PAGES, PAGES_FILE, Pages, StorePage, open_pages
from counterhand.snapshots.watcher import Watcher


@dataclass(frozen=True)
class PagesReport:
    revision: str
    names: list[str]
    drafts: int
    notes: Notes


def import_pages(
    home: Path,
    source: Source,
    shop_pages: Callable[[Source], list[ShopPage] | None] = lambda _: None,
    open_web: Callable[[], WebClient] | None = None,
) -> PagesReport:
    """`shop_pages` reads a source that names a linked shop. If any source fails, the served pages stay."""
    pages: list[StorePage] = []
    notes, times, drafts, web = Notes(), [], 0, None
    with ExitStack() as stack:
        for location in (source.location, *source.more):
            modified_at = utc_now().replace(microsecond=0)
            if is_web_address(location):
                web = web or stack.enter_context(open_web() if open_web else web_client(load_settings(home)))
                page = page_at(parsed_address(str(location)), web, source.encoding)
                pages += [page] if page else []
                drafts += not page
            elif (listed := shop_pages(replace(source, location=location, more=()))) is not None:
                pages += filter(None, map(from_shop, listed))
            else:
                files = open_page_files(Path(location), source.encoding, notes)
                pages += (read := read_pages(Path(location), files, notes))
                drafts += len(files) - len(read)
                modified_at = max(file.modified_at for file in files)
            times.append(modified_at)
            _refuse_if_too_many(pages)
    if not pages:
        raise CounterhandError("No published page with any text was found, so nothing is published.")
    pages = _with_distinct_names(pages)
    if source.adds:
        pages = _merged(pages, map(_outlasting_sync, served_pages(home)))
    elif source.is_live:
        pages = _merged([page for page in served_pages(home) if page.outlasts_sync], pages)
    revision = publish_pages(home, Pages(pages=pages), max(times))
    return PagesReport(revision, [page.name for page in pages], drafts, notes)


def add_pages(home: Path, files: Sequence[SourceFile]) -> PagesReport:
    """Publish dropped files beside the served pages. Each takes the place of a page with its name."""
    added = read_pages(Path("what you dropped"), list(files), notes := Notes())
    pages = _merged(list(map(_outlasting_sync, added)), served_pages(home))
    _refuse_if_too_many(pages)
    revision = publish_pages(home, Pages(pages=pages), utc_now().replace(microsecond=0))
    return PagesReport(revision, [page.name for page in added], len(files) - len(added), notes)


def _outlasting_sync(page: StorePage) -> StorePage:
    return page.model_copy(update={"outlasts_sync": True})


def _merged(preferred: list[StorePage], others: Iterable[StorePage]) -> list[StorePage]:
    """Of two pages with one name only the preferred one stays, or a shop would have two returns policies."""
    return sorted({page.name: page for page in (*others, *preferred)}.values(), key=lambda page: page.name)


def keep_pages(home: Path, is_kept: Callable[[StorePage], bool]) -> None:
    """Take the other pages out."""
    served = served_manifest(home, PAGES)
    if served and (pages := list(filter(is_kept, served_pages(home)))):
        publish_pages(home, Pages(pages=pages), served.data_as_of)
    else:
        withdraw(home, PAGES)


def served_pages(home: Path) -> list[StorePage]:
    served = Watcher(home, PAGES, open_pages).current_if_any()
    return served[1].pages if served else []


def _refuse_if_too_many(pages: list[StorePage]) -> None:
    if len(pages) > MAX_PAGES:
        raise CounterhandError(f"There are more than the limit of {MAX_PAGES} pages. Name fewer.")


def publish_pages(home: Path, pages: Pages, as_of: datetime) -> str:
    """Return the revision."""
    content = pages.model_dump_json().encode()
    with new_snapshot(home, PAGES) as draft:
        (draft.folder / PAGES_FILE).write_bytes(content)
        return draft.publish(hashlib.sha256(content).hexdigest()[:16], as_of).revision


def follow_pages(home: Path, locations: Sequence[str], settings: Settings) -> str:
    """Have `sync` refresh pages that were imported by their addresses. Return what to tell the owner."""
    if any(map(is_web_address, locations)):
        written = [
            each if is_web_address(each) or platform_named(each) else str(Path(each).absolute())
            for each in locations
        ]
        set_settings(home, {"sources": {"pages": written}})
        return "sync will refresh them, as sources.pages now says."
    followed = settings.sources.pages.get_secret_value().splitlines()
    if followed != list(locations) and any(is_web_address(each) or platform_named(each) for each in followed):
        return "The next sync replaces them with those in sources.pages. To keep both, list these there too."
    return ""


def _with_distinct_names(pages: Iterable[StorePage]) -> list[StorePage]:
    """A second "faq", from another source, becomes "faq-2". They are sorted by name."""
    by_name: dict[str, StorePage] = {}
    for page in pages:
        names = (page.name if number == 1 else f"{page.name}-{number}" for number in count(1))
        name = next(name for name in names if name not in by_name)
        by_name[name] = page.model_copy(update={"name": name})
    return [by_name[name] for name in sorted(by_name)]
