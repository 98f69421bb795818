"""The descriptor of Square."""

from counterhand.ingest.platform import Format, Platform
from counterhand.ingest.sources.square import items_csv, sales_csv

SQUARE = Platform(
    "Square",
    "Choose Item library > Actions > Export library, and Items Detail CSV under Reports > Item sales.",
    [
        Format(items_csv.NAME, "products", items_csv.recognises, items_csv.read, has_locations=True),
        Format(sales_csv.NAME, "orders", sales_csv.recognises),
    ],
    lambda tables, context, _: sales_csv.readers(tables["orders"], context),
)
