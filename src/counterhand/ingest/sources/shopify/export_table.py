"""Telling Shopify's exports of orders, transactions and products apart."""

from collections.abc import Mapping

from counterhand.core.errors import CounterhandError
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.tables import Table, candidate_tables, column_key
from counterhand.ingest.orders.export_table import ExportTable

ORDERS, TRANSACTIONS, PRODUCTS = "orders export", "transactions export", "product export"
_HOW_TO_PASS = {ORDERS: "as the source", TRANSACTIONS: "with --transactions", PRODUCTS: "with --products"}


def open_export(
    file: SourceFile, wanted: str, names: Mapping[str, tuple[str, ...]], notes: Notes
) -> ExportTable:
    for table in candidate_tables(file):
        if (kind := export_kind(table)) == wanted:
            return ExportTable(table, names, notes)
        if kind:
            raise wrong_export(file, kind, wanted)
    raise CounterhandError(f"{file.name} is not recognised as a Shopify {wanted}.")


def wrong_export(file: SourceFile, kind: str, wanted: str) -> CounterhandError:
    return CounterhandError(
        f"{file.name} is a Shopify {kind}, not the {wanted}. Pass it {_HOW_TO_PASS[kind]}."
    )


def export_kind(table: Table) -> str | None:
    if table.has("Financial Status") or any(key.startswith(column_key("Lineitem")) for key in table.keys):
        return ORDERS if table.has("Name", "Total", "Created at") else None
    if table.has("Kind") and table.has("Gateway", "Amount"):
        return TRANSACTIONS
    return PRODUCTS if table.has("Handle", "URL handle") and table.has("Variant Price", "Price") else None
