"""Published store pages, such as a size guide or a returns policy."""

from pathlib import Path

from pydantic import BaseModel

from counterhand.core.errors import RequestError
from counterhand.core.text import comma_list, quoted, slug
from counterhand.snapshots.manifest import Manifest, SnapshotKind

PAGES = SnapshotKind("pages", format_version=1, command="counterhand import pages DIR")
PAGES_FILE = "pages.json"


class StorePage(BaseModel):
    name: str
    title: str
    markdown: str
    # Set for a page that none of `sync`'s sources holds, such as a file that was dropped on the console.
    outlasts_sync: bool = False


class Pages(BaseModel):
    pages: list[StorePage]

    def get(self, name: str) -> StorePage:
        wanted = slug(name.removeprefix("pages://").removesuffix(".md"))
        for page in self.pages:
            if page.name == wanted:
                return page
        names = comma_list((page.name for page in self.pages), 200)
        raise RequestError(f"There is no page named {quoted(name)}. The pages are: {names}.")


def open_pages(folder: Path, manifest: Manifest) -> Pages:
    return Pages.model_validate_json((folder / PAGES_FILE).read_bytes())
