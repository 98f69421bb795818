"""The descriptor of Squarespace."""

from counterhand.ingest.platform import Format, Platform
from counterhand.ingest.sources.squarespace import products_csv

SQUARESPACE = Platform(
    "Squarespace",
    "Choose Products > Export All.",
    [
        Format(
            products_csv.NAME, "products", products_csv.recognises, products_csv.read, links_by_shop_url=True
        )
    ],
)
