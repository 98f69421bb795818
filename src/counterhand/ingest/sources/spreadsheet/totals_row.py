"""The row of sums that people put under a sheet."""

import re

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.delimited import Row

_TOTAL = re.compile(r"(?:grand |sub ?)?(?:total[es]?|totaal|totaux|sum|summe|gesamt|suma|soma|итого|всего):?")


def is_totals_row(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(lookup_key(next(filter(str.strip, row.cells))[:30])))
