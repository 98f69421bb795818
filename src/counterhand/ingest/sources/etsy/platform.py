"""The descriptor of Etsy."""

from counterhand.ingest.platform import Format, Platform
from counterhand.ingest.sources.etsy import listings_csv, sales_csv

ETSY = Platform(
    "Etsy",
    "Under Shop Manager > Settings > Options > Download Data are the listings, Orders and Order Items.",
    [
        Format(
            listings_csv.NAME, "products", listings_csv.recognises, listings_csv.read, names_variants=False
        ),
        Format(sales_csv.NAME, "orders", sales_csv.recognises),
    ],
    lambda tables, context, _: sales_csv.readers(tables["orders"], context),
)
