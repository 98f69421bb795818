"""`import pages`: publish the Markdown, HTML and text files of a folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.publish import new_snapshot
from counterhand.ingest.sources.pages.folder import open_page_files, read_pages
from counterhand.snapshots.pages import PAGES, PAGES_FILE, Pages


@dataclass(frozen=True)
class PagesReport:
    revision: str
    names: list[str]
    drafts: int
    notes: Notes


def import_pages(home: Path, source: Source) -> PagesReport:
    folder, notes = Path(source.location), Notes()
    files = open_page_files(folder, source.encoding, notes)
    pages = read_pages(folder, files, notes)
    content = Pages(pages=pages).model_dump_json().encode()
    with new_snapshot(home, PAGES) as draft:
        (draft.folder / PAGES_FILE).write_bytes(content)
        manifest = draft.publish(
            hashlib.sha256(content).hexdigest()[:16], max(file.modified_at for file in files)
        )
    return PagesReport(manifest.revision, [page.name for page in pages], len(files) - len(pages), notes)
