"""Store pages from a folder, without drafts, front matter or comments."""

import re
from contextlib import suppress
from pathlib import Path

from frontmatter import detect_format
from frontmatter.default_handlers import BaseHandler, YAMLHandler

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_document, clean_line, comma_list, shorten, slug
from counterhand.ingest.formats.files import SourceFile, open_source
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.sources.pages.html_pages import as_markdown
from counterhand.snapshots.pages.model import StorePage

MAX_PAGES = 200
MAX_PAGE_BYTES = 1_000_000

_HTML_SUFFIXES = (".html", ".htm")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
MARKUP_SUFFIXES = (*_MARKDOWN_SUFFIXES, *_HTML_SUFFIXES)
_SUFFIXES = (*MARKUP_SUFFIXES, ".txt")
_FRONT_MATTER_STYLES = (YAMLHandler(), BaseHandler(re.compile(r"^\+{3,}\s*$", re.MULTILINE)))
# Matched and not parsed: front matter is often invalid YAML, and `draft:true` must still hide its page.
_KEY = re.compile(r"^[\"']?[\w-]+[\"']? *[:=]", re.MULTILINE)
_DRAFT = re.compile(
    r"^[\"']?(?:draft[\"']? *[:=] *\W?(?:true|yes)|published[\"']? *[:=] *\W?(?:false|no))\b",
    re.IGNORECASE | re.MULTILINE,
)
_HIDDEN_TEXT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|^\[(?://|comment)\]: [^\n]*",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_HEADING = re.compile(r"^#{1,6} +(\S.*)$", re.MULTILINE)


def open_page_files(folder: Path, encoding: str | None, notes: Notes) -> list[SourceFile]:
    return [open_source(path, encoding, MAX_PAGE_BYTES) for path in _page_files(folder, notes)]


def read_pages(folder: Path, files: list[SourceFile], notes: Notes) -> list[StorePage]:
    """Return the published pages, sorted by name."""
    pages: dict[str, StorePage] = {}
    for file in files:
        if page := page_of(file):
            if pages.setdefault(page.name, page) is not page:
                raise CounterhandError(f'Two files in {folder} make the page name "{page.name}". Rename one.')
            file.note_encoding(notes)
    if not pages:
        raise CounterhandError(f"Every page in {folder} is marked as a draft, so nothing is published.")
    return [pages[name] for name in sorted(pages)]


def _page_files(folder: Path, notes: Notes) -> list[Path]:
    if not folder.is_dir():
        raise CounterhandError(
            f"{folder} is not a folder. Pass the folder that holds the pages, or their addresses with https://."
        )
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    paths = [path for path in entries if path.suffix.lower() in _SUFFIXES and path.is_file()]
    # An editor may save a page's HTML beside its Markdown, which alone says if it is a draft.
    markdown = {slug(path.stem) for path in paths if path.suffix.lower() in _MARKDOWN_SUFFIXES}
    paths = [p for p in paths if p.suffix.lower() in _MARKDOWN_SUFFIXES or slug(p.stem) not in markdown]
    if not paths:
        raise CounterhandError(
            f"{folder} has no Markdown files, nor HTML or text: none ends in .md, .html or .txt."
        )
    if len(paths) > MAX_PAGES:
        raise CounterhandError(f"{folder} has more than the limit of {MAX_PAGES} pages.")
    if others := sorted(set(entries) - set(paths)):
        notes.about_file(
            "Not pages, or copies of Markdown ones, so not published: "
            f"{comma_list(clean_line(p.name) for p in others)}."
        )
    if markdown and (texts := [clean_line(path.name) for path in paths if path.suffix.lower() == ".txt"]):
        notes.about_file(f"Text files are published too, so move any that is private: {comma_list(texts)}.")
    return paths


def page_text(file_name: str, text: str) -> str:
    """Return Markdown, without comments or scripts."""
    if file_name.lower().endswith(_HTML_SUFFIXES):
        text = re.sub(r"\n{3,}", "\n\n", clean_document(as_markdown(file_name, text)))
    if len(text) > MAX_PAGE_BYTES:
        raise CounterhandError(f"{file_name} is larger than the limit of {MAX_PAGE_BYTES:,} characters.")
    return _HIDDEN_TEXT.sub("", text).strip()


def page_of(file: SourceFile) -> StorePage | None:
    """The page without its front matter and comments. None for a draft."""
    text = clean_document(file.text())
    front_matter, body = _split_front_matter(text)
    if _KEY.search(front_matter):
        if _DRAFT.search(front_matter):
            return None
        text = body
    name, text = slug(Path(file.name).stem), page_text(file.name, text)
    if not name or not text:
        raise CounterhandError(f"{file.name} has no {'text' if name else 'letters or digits in its name'}.")
    heading = _HEADING.search(text)
    title = clean_line(heading[1].rstrip("# ")) if heading else name.replace("-", " ").capitalize()
    return StorePage(name=name, title=shorten(title, 200), markdown=text)


def _split_front_matter(text: str) -> tuple[str, str]:
    """The front matter between `---` or `+++` lines, which is blank if there is none, and the rest."""
    if handler := detect_format(text, _FRONT_MATTER_STYLES):
        with suppress(ValueError):  # The closing delimiter is missing.
            return handler.split(text)
    return "", text
