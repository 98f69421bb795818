"""What to tell an owner whose table is in no known format."""

from counterhand.core.errors import CounterhandError, UnknownTableError
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table
from counterhand.ingest.sources.spreadsheet.columns import (
    Kind,
    likeliest_table,
    likely_columns,
    listed_headers,
)

_KNOWN: dict[Kind, str] = {
    "products": "Shopify, WooCommerce, Wix, Squarespace, Etsy or Square, or as a Google or Yandex feed",
    "orders": "Shopify, Etsy or Square",
}
# The fields that a command cannot do without.
_NEEDED: dict[Kind, tuple[str, ...]] = {"products": ("name", "price"), "orders": ("created_at", "unit_price")}


def unknown_table_error(file: SourceFile, candidates: list[Table], kind: Kind) -> CounterhandError:
    problem = f"{file.name} is not recognised as an export of {kind} from {_KNOWN[kind]}."
    if not (table := likeliest_table(candidates, kind)):
        return CounterhandError(problem)
    try:
        likely = likely_columns(table, kind)
    except CounterhandError:
        likely = {}
    unknown = [field for field in _NEEDED[kind] if field not in likely]
    if "amount" in likely and "unit_price" in unknown:
        unknown.remove("unit_price")
    return UnknownTableError(
        f"{problem} Its columns: {listed_headers(table)}. A set of tables needs --mapping. To read one "
        "sheet, name its columns. "
        f"{'Replace each HEADER, and check the others' if unknown else 'Check these guesses'}, above "
        "all the price",
        ["import", kind, file.name],
        likely | dict.fromkeys(unknown, "HEADER"),
    )
