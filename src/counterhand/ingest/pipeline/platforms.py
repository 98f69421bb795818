"""The list of platforms, and recognising a file from its content."""

import re
from typing import Literal, NamedTuple, get_args

from counterhand.core.errors import CounterhandError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import Table, candidate_tables
from counterhand.ingest.platform import Format, Linking, Platform, Role
from counterhand.ingest.sources.etsy.platform import ETSY
from counterhand.ingest.sources.google.platform import GOOGLE
from counterhand.ingest.sources.shopify.platform import SHOPIFY
from counterhand.ingest.sources.square.platform import SQUARE
from counterhand.ingest.sources.squarespace.platform import SQUARESPACE
from counterhand.ingest.sources.wix.platform import WIX
from counterhand.ingest.sources.woocommerce.platform import WOOCOMMERCE
from counterhand.ingest.sources.yandex.platform import YANDEX

# Those with the most telling headers come first: Wix's newer layout has a Handle and a Price too.
PLATFORMS = (WIX, SQUARESPACE, SQUARE, ETSY, SHOPIFY, YANDEX, GOOGLE, WOOCOMMERCE)
LINKABLE: dict[ShopPlatform, tuple[Platform, Linking]] = {
    ShopPlatform(each.title.lower()): (each, each.linking) for each in PLATFORMS if each.linking
}


class Recognised(NamedTuple):
    platform: Platform
    format: Format
    table: Table


def recognise(file: SourceFile) -> Recognised | None:
    """Return the first of the file's tables that is in a known format."""
    found = (
        Recognised(platform, each, table)
        for table in candidate_tables(file)
        for role in get_args(Role)
        for platform in PLATFORMS
        for each in platform.formats
        if each.role == role and each.recognises(table)
    )
    return next(found, None)


def format_named(name: str) -> Format:
    """A database, a sheet and a live shop have no descriptor's format, and so none of its abilities."""
    return next(
        (each for platform in PLATFORMS for each in platform.formats if each.name == name), Format(name)
    )


def outlet_of(format_name: str) -> str:
    platforms = (each for each in PLATFORMS if any(known.name == format_name for known in each.formats))
    return next((each.title.lower() for each in platforms), "sheet")


def titles_with(role: Role) -> str:
    """Return the platforms that export this, as "Etsy, Shopify or Square"."""
    *others, last = sorted(each.title for each in PLATFORMS if any(f.role == role for f in each.formats))
    return f"{', '.join(others)} or {last}"


def document_type(file: SourceFile) -> Literal["XML", "JSON"] | None:
    """Return None for a file that may be a table. Raises for a web page."""
    start = "" if file.is_workbook else file.text(4096)
    if re.match(r"<!doctype html|<html", start, re.IGNORECASE):
        raise CounterhandError(f"{file.name} is a web page, not an export. Download the file again.")
    if re.match(r"<[?!]|<[\w:]+(\s+xmlns|>\s*<)|<(rss|feed|yml_catalog)\b", start, re.IGNORECASE):
        return "XML"
    return "JSON" if re.match(r"\{|\[\s*([\[\]{\"\d]|$)", start) else None
