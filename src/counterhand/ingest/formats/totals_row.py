"""The row of sums that people put under a sheet."""

import re

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.numbers import is_amount, without_minus

_TOTAL = re.compile(r"(?:grand |sub ?)?(?:total[es]?|totaal|totaux|sum|summe|gesamt|suma|soma|итого|всего):?")


def is_totals_row(row: Row) -> bool:
    first, *others = filter(None, map(str.strip, row.cells))
    return bool(_TOTAL.fullmatch(lookup_key(first[:30]))) and all(
        is_amount(without_minus(cell)) for cell in others
    )
