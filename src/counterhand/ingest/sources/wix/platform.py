"""The descriptor of Wix."""

from counterhand.ingest.platform import Format, Platform
from counterhand.ingest.sources.wix import products_csv

WIX = Platform(
    "Wix",
    "Choose Store Products > More Actions > Export.",
    [Format(products_csv.NAME, "products", products_csv.recognises, products_csv.read)],
)
