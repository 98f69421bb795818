"""A table as a CSV file."""

import csv
import io

from starlette.responses import Response

from counterhand.core.text import slug
from counterhand.owner.pages.tables import Cell, Table

_STARTS_OF_FORMULAS = tuple("=+-@\t\r＝＋－＠")


def csv_download(table: Table) -> Response:
    text = io.StringIO()
    csv.writer(text).writerows([table.columns, *(map(_written, row) for row in table.cells())])
    # Without the byte order mark, Excel misreads letters beyond ASCII.
    disposition = {"Content-Disposition": f'attachment; filename="{slug(table.title)}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig"), headers=disposition, media_type="text/csv")


def _written(cell: Cell) -> str:
    """An apostrophe keeps a spreadsheet from running a product's name as a formula."""
    if cell.number is not None:
        return cell.number
    if cell.iso:
        return cell.iso
    return f"'{cell.text}" if cell.text.lstrip(" ").startswith(_STARTS_OF_FORMULAS) else cell.text
