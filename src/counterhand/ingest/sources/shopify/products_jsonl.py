"""The result of a bulk query for products: a line for each record, whose children name it in `__parentId`."""

import re
from typing import Any

from counterhand.core.errors import CounterhandError
from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.json_files import read_json_lines
from counterhand.ingest.formats.json_records import JsonObject
from counterhand.ingest.sources.shopify.graphql_products import graphql_listing, picture_of

NAME = "Shopify bulk query's result"

_GLOBAL_ID = re.compile(r"gid:\\?/\\?/shopify\\?/(\w+)")
_IMAGE_TYPES = ("", "ProductImage", "ImageSource", "MediaImage")


def recognises(file: SourceFile) -> bool:
    first, _, rest = file.text(1 << 22).replace("\r", "\n").partition("\n")
    return (
        first.startswith("{")
        and first.rstrip().endswith("}")
        and bool(_GLOBAL_ID.search(first) and rest.lstrip().startswith("{"))
    )


def read(file: SourceFile, context: ImportContext) -> list[Listing]:
    context.notes.unit = "line"
    products: dict[str, tuple[int, JsonObject]] = {}
    children: list[tuple[int, JsonObject]] = []
    for number, record in read_json_lines(file, context.progress):
        if not isinstance(record, dict):
            raise CounterhandError(f"{file.name}, line {number}, is not a JSON object.")
        # A query for variants has each one's product inside it.
        if _type(record) == "ProductVariant" and _type(inside := record.pop("product", None)) == "Product":
            products.setdefault(inside["id"], (number, inside))
            record.setdefault("__parentid", inside["id"])
        if _type(record) == "Product":
            products.setdefault(record["id"], (number, record))
        else:
            children.append((number, record))
    _attach(children, {key: record for key, (_, record) in products.items()}, context)
    if products and not any(
        record.keys() & {"status", "onlinestoreurl", "publishedat"} for _, record in products.values()
    ):
        context.notes.about_file(
            "The query did not ask for status or onlineStoreUrl, so every product is published."
        )
    return [graphql_listing(record, number, context) for number, record in products.values()]


def _type(record: Any) -> str:
    found = (
        _GLOBAL_ID.match(record["id"])
        if isinstance(record, dict) and isinstance(record.get("id"), str)
        else None
    )
    return found[1] if found else ""


def _attach(
    children: list[tuple[int, JsonObject]], products: dict[str, JsonObject], context: ImportContext
) -> None:
    """Put variants, pictures and stock levels inside their parents. Metafields and the rest are dropped."""
    variants: dict[str, JsonObject] = {}
    for number, record in children:
        if _type(record) != "ProductVariant" and (_type(record) or not record.keys() & {"price", "sku"}):
            continue
        if not (product := products.get(str(record.get("__parentid")))):
            context.notes.about_row(number, "left out, because the variant's product is not in the file")
        elif variants.setdefault(str(record.get("id") or number), record) is record:
            _append(product, "variants", record)
    for _, record in children:
        parent = str(record.get("__parentid"))
        if parent in variants and record.keys() & {"quantities", "available"}:
            if isinstance(item := variants[parent].setdefault("inventoryitem", {}), dict):
                _append(item, "inventorylevels", record)
        elif _type(record) in _IMAGE_TYPES and "price" not in record and picture_of(record):
            _append(products.get(parent, {}), "images", record)
            _append(variants.get(parent, {}), "media", record)


def _append(parent: JsonObject, key: str, child: JsonObject) -> None:
    if not isinstance(parent.get(key), list):
        parent[key] = []
    parent[key].append(child)
