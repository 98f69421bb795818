"""Reading the products of one file, or of several that make one catalog."""

from collections.abc import Mapping, Sequence

from counterhand.core.errors import CounterhandError
from counterhand.core.text import lookup_key, with_article
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.pipeline.product_formats import read_product_file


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


def _identity(listing: Listing) -> str:
    return (listing.is_handle_generated and listing.source_id) or lookup_key(listing.handle)
