"""What to tell an owner whose table is in no known format."""

from counterhand.core.errors import UNKNOWN_HEADER, CounterhandError, UnknownTableError
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import candidate_tables
from counterhand.ingest.pipeline.platforms import titles_with
from counterhand.ingest.sources.spreadsheet.columns import (
    Kind,
    likeliest_table,
    likely_columns,
    listed_headers,
    refuse_if_headless,
)

# The fields that a command cannot do without.
_NEEDED: dict[Kind, tuple[str, ...]] = {
    "products": ("name", "price"),
    "orders": ("created_at", "unit_price"),
    "services": ("name",),
}


def unknown_table_error(file: SourceFile, kind: Kind) -> CounterhandError:
    problem = (
        f"There is no reader for {file.name}: it is not recognised as an export of {kind} from "
        f"{'Fresha' if kind == 'services' else titles_with(kind)}."
    )
    if not (table := likeliest_table(list(candidate_tables(file)), kind)):
        return CounterhandError(problem)
    refuse_if_headless(table)
    try:
        likely = likely_columns(table, kind)
    except CounterhandError:
        likely = {}
    unknown = [field for field in _NEEDED[kind] if field not in likely]
    if "amount" in likely and "unit_price" in unknown:
        unknown.remove("unit_price")
    return UnknownTableError(
        f"{problem} Its columns: {listed_headers(table)}.",
        ["import", kind, file.name],
        likely | dict.fromkeys(unknown, UNKNOWN_HEADER),
        "name_service_columns" if kind == "services" else "name_columns",
    )
