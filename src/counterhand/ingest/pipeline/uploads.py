"""Files that an owner dropped together: what each one is, and the imports that they make.

They stay in memory, so a crash can leave no export on the disk.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, shorten
from counterhand.ingest.formats.archives import open_sources
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.tables import candidate_tables
from counterhand.ingest.formats.workbooks import filled_tabs
from counterhand.ingest.pipeline.platforms import document_type, recognise
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.platform import Role as KnownRole
from counterhand.ingest.sources.pages.folder import MARKUP_SUFFIXES
from counterhand.ingest.sources.services_file import fresha
from counterhand.ingest.sources.services_file.json_file import is_services_file
from counterhand.ingest.sources.spreadsheet.columns import (
    Kind,
    fields_of,
    likeliest_table,
    likely_columns,
    named_table,
    refuse_if_headless,
)

Role = KnownRole | Literal["services", "pages", "sheet"]
# What an import publishes.
Imported = Kind | Literal["pages"]

_PAGE = "store page, which anyone may read"
_PREVIEW_ROWS = 5
_MAX_PREVIEW_COLUMNS = 200


@dataclass(frozen=True)
class Upload:
    file: SourceFile
    role: Role
    format: str
    # The names of a workbook's tabs that hold a table.
    tabs: list[str]


@dataclass(frozen=True)
class SheetPreview:
    headers: list[str]
    rows: list[list[str]]
    # Each field that a column can be named for, with the likely header or a blank. It is only a suggestion.
    likely: dict[str, str]


def sort_uploads(files: Iterable[SourceFile], notes: Notes) -> list[Upload]:
    """Unpack any zip, and tell each file's role from its content."""
    return [Upload(file, *_role_of(file), filled_tabs(file)) for file in open_sources(files, None, notes)]


def _role_of(file: SourceFile) -> tuple[Role, str]:
    if file.name.lower().endswith(MARKUP_SUFFIXES):
        return "pages", _PAGE
    if kind := document_type(file):
        is_services = kind == "JSON" and is_services_file(file)
        return (
            ("services", "list of services in JSON")
            if is_services
            else ("products", f"product list in {kind}")
        )
    if found := recognise(file):
        return found.format.role, found.format.name
    tables = list(candidate_tables(file))
    if any(map(fresha.columns_of, tables)):
        return "services", fresha.NAME
    table = likeliest_table(tables, "products")
    if may_be_a_page(file):
        # Prose with commas reads as a table too, so the owner says which it is.
        return ("sheet", "text or sheet") if table else ("pages", _PAGE)
    if not table:
        raise CounterhandError(f"{file.name} is not an export, or a table of two columns or more.")
    refuse_if_headless(table)
    return "sheet", "sheet in no known format"


def may_be_a_page(file: SourceFile) -> bool:
    return file.name.lower().endswith(".txt")


def preview_sheet(file: SourceFile, kind: Kind) -> SheetPreview:
    if not (table := likeliest_table(list(candidate_tables(file)), kind)):
        raise CounterhandError(f"{file.name} is not a table of two columns or more.")
    named = [at for at, header in enumerate(table.header.cells) if header.strip()][:_MAX_PREVIEW_COLUMNS]
    likely, rows = dict.fromkeys(fields_of(kind), ""), []
    # The import itself reports a fault in the rows.
    with suppress(CounterhandError):
        likely |= likely_columns(table, kind)
        rows = list(islice(table.rows(), _PREVIEW_ROWS))
    return SheetPreview(
        [clean_line(table.header.cells[at]) for at in named],
        [[shorten(clean_line(row.cell(at)), 40) for at in named] for row in rows],
        likely,
    )


def upload_sources(
    uploads: Sequence[Upload], options: Source, sheet_kind: Imported, columns: Mapping[str, str]
) -> dict[Imported, Source]:
    """Return the imports to run, in their order. `options` has the choices that apply to every file."""

    def files(*roles: Role) -> list[SourceFile]:
        return [each.file for each in uploads if each.role in roles]

    orders, products, sheets = files("orders", "transactions", "payouts"), files("products"), files("sheet")
    if (files("inventory") and not products) or (orders and not files("orders") and not options.adds):
        raise CounterhandError(
            "An inventory export goes with the product export, and transactions go with the orders export. "
            "Drop the two together."
        )
    # The catalog gives the orders their stock and costs, so the products go first.
    sources: dict[Imported, Source] = {
        "products": replace(options, uploads=products, inventory_uploads=files("inventory")),
        "services": replace(options, uploads=files("services")),
        "pages": replace(options, uploads=files("pages")),
        "orders": replace(options, uploads=orders),
    }
    if sheet_kind == "pages":
        if tables := [each.name for each in sheets if not may_be_a_page(each)]:
            raise CounterhandError(f"{tables[0]} is a table, and no page. Drop it by itself.")
        sources["pages"] = replace(options, uploads=files("pages", "sheet"))
    elif sheets:
        _refuse_if_mixed(sheets, sheet_kind, columns, has_export=bool(sources[sheet_kind].uploads))
        sources[sheet_kind] = replace(options, uploads=sheets, columns=columns)
    return {kind: source for kind, source in sources.items() if source.uploads}


def _refuse_if_mixed(
    sheets: list[SourceFile], sheet_kind: Kind, columns: Mapping[str, str], *, has_export: bool
) -> None:
    if has_export:
        raise CounterhandError(
            f"{sheets[0].name} is in no known format, so it cannot be read with an export of {sheet_kind}. "
            "Drop them one at a time."
        )
    for sheet in sheets[1:]:
        try:
            named_table(sheet, sheet_kind, columns)
        except CounterhandError:
            raise CounterhandError(
                f"{sheet.name} has other columns than {sheets[0].name}. Drop them one at a time."
            ) from None
