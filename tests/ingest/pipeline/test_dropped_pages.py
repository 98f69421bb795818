"""Pages that were dropped on the console, beside those that `sync` reads."""

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.pipeline.pages import add_pages, import_pages, served_pages
from counterhand.ingest.pipeline.source import Source


def folder_of(path, **texts):
    path.mkdir()
    for name, text in texts.items():
        (path / f"{name}.md").write_text(text)
    return path


def texts(home):
    return {page.name: page.markdown for page in served_pages(home)}


def test_sync_neither_removes_a_dropped_page_nor_brings_back_the_one_that_it_replaced(shop, tmp_path):
    synced = Source(folder_of(tmp_path / "site", returns="30 days", faq="Yes"), is_live=True)
    import_pages(shop.home, synced)
    add_pages(shop.home, [SourceFile(name, b"7 days", utc_now()) for name in ("returns.txt", "loans.txt")])
    import_pages(shop.home, synced)
    assert texts(shop.home) == {"faq": "Yes", "loans": "7 days", "returns": "7 days"}


def test_a_first_source_for_sync_keeps_the_pages_from_before(shop, tmp_path):
    import_pages(shop.home, Source(folder_of(tmp_path / "old", hours="9 to 5", faq="No")))
    site = folder_of(tmp_path / "site", faq="Yes")
    for adds in (True, False):
        import_pages(shop.home, Source(site, is_live=True, adds=adds))
        assert texts(shop.home) == {"faq": "Yes", "hours": "9 to 5"}


def test_two_dropped_files_with_one_name_are_refused(shop):
    with pytest.raises(CounterhandError, match='make the page name "faq"'):
        add_pages(shop.home, [SourceFile(name, b"Text", utc_now()) for name in ("faq.md", "faq.txt")])
