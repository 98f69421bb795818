"""The forms in which SKUs and barcodes are compared."""

import re

from counterhand.core.text import lookup_key

_BARCODE = re.compile(r"(?=(?:\D*\d){4})[0-9a-z]{4,40}")
_SEPARATOR = re.compile(r"[\W_]")


def barcode_key(text: str) -> str:
    """Return a blank for text that is no barcode, such as the 4.00638E+12 that a spreadsheet leaves.

    Leading zeros are dropped: spreadsheets lose them, and a UPC is an EAN without one.
    """
    code = re.sub(r"[' -]", "", lookup_key(text)) if text else ""
    return code.lstrip("0") if _BARCODE.fullmatch(code) else ""


def barcode_name(key: str) -> str:
    """Return a barcode's key in the `names` table, where it must not be taken for a SKU."""
    return f"barcode\t{key}"


def without_separators(key: str) -> str:
    return key if key.isalnum() else _SEPARATOR.sub("", key)
