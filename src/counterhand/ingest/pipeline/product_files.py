"""Reading the products of one file, or of several that make one catalog."""

from collections.abc import Mapping, Sequence

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import lookup_key, with_article
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.catalog.table_checks import drop_destroyed_options
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.json_files import read_json
from counterhand.ingest.formats.tables import note_how_read
from counterhand.ingest.pipeline.platforms import PLATFORMS, document_type, recognise
from counterhand.ingest.pipeline.tabs import refuse_if_several_tabs_fit
from counterhand.ingest.pipeline.unknown_tables import unknown_table_error
from counterhand.ingest.platform import ProductReader
from counterhand.ingest.sources.spreadsheet import products as sheet


def read_product_files(
    files: Sequence[SourceFile], columns: Mapping[str, str], context: ImportContext
) -> tuple[str, Sequence[Listing]]:
    """`files` are oldest first. A product that several have is taken whole from the newest."""
    if len(files) == 1:
        return read_product_file(files[0], context, columns)
    formats: dict[str, str] = {}
    listings: list[Listing] = []
    for file in files:
        context.notes.file_name = file.name
        format_name, read = read_product_file(file, context, columns)
        found = list(read)
        formats.setdefault(format_name, file.name)
        if len(formats) > 1:
            named = " and ".join(f"{name} is {with_article(each)}" for each, name in formats.items())
            raise CounterhandError(f"A catalog's files must be of one kind, but {named}.")
        for listing in found:
            listing.file_name = file.name
        # The later rows of a product that was cut in two have no name, and replace nothing.
        newer = {_identity(listing) for listing in found if listing.name or listing.hidden_because}
        listings = [listing for listing in listings if _identity(listing) not in newer] + found
    return format_name, listings


def read_product_file(
    file: SourceFile, context: ImportContext, columns: Mapping[str, str] | None = None
) -> tuple[str, Sequence[Listing]]:
    """Return the name of the file's format, and its products. With `columns`, it is read as a plain sheet."""
    refuse_if_several_tabs_fit(file, "products", columns or {})
    if not columns and document_type(file):
        name, listings = _document_reader(file)(context)
    else:
        name, listings = (
            (sheet.NAME, sheet.read(file, columns, context)) if columns else _read_table(file, context)
        )
        drop_destroyed_options(listings, context.notes)
    note_how_read(file, context.notes)
    return name, listings


def _read_table(file: SourceFile, context: ImportContext) -> tuple[str, Sequence[Listing]]:
    if not (found := recognise(file)):
        raise unknown_table_error(file, "products")
    if found.format.read:
        return found.format.name, found.format.read(found.table, context)
    if found.format.role == "inventory":
        format_name = with_article(found.format.name)
        raise CounterhandError(Notice("holds_inventory", "add_inventory", name=file.name, format=format_name))
    raise CounterhandError(Notice("holds_orders", "import_as", name=file.name, kind="orders"))


def _document_reader(file: SourceFile) -> ProductReader:
    if reader := next(filter(None, (each.file_reader(file) for each in PLATFORMS)), None):
        return reader
    if document_type(file) == "XML":
        raise CounterhandError(f"{file.name} is XML, but not an RSS or Atom product feed, nor a YML catalog.")
    document = read_json(file)
    # The list is gone through backwards, because Shopify takes whatever JSON is left.
    return next(filter(None, (each.json_reader(file.name, document) for each in reversed(PLATFORMS))))


def _identity(listing: Listing) -> str:
    return (listing.is_handle_generated and listing.source_id) or lookup_key(listing.handle)
