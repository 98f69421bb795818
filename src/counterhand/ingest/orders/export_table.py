"""The well-formed rows of an exported table that may hold customers' details beside the orders'."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import quoted
from counterhand.ingest.formats.alignment import Alignment
from counterhand.ingest.formats.cells import as_id
from counterhand.ingest.formats.delimited import Row
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_id
from counterhand.ingest.formats.tables import Cells, Table


class ExportTable:
    """`names` gives the headers that each field may have. No other column is read."""

    def __init__(self, table: Table, names: Mapping[str, Sequence[str]], notes: Notes) -> None:
        self.table, self.notes, self._names = table, notes, names
        # The column index of each field that the file has.
        self.at = table.columns(names)

    def require(self, *fields: str) -> None:
        self.table.refuse_if_missing([self._names[field][0] for field in fields if field not in self.at])

    def values(self, *fields: str) -> Iterator[str]:
        return self.table.values(*map(self.at.get, fields))

    def rows(
        self,
        progress: Progress = no_progress,
        *,
        unpublished: Collection[str] = (),
        may_hold_private: Callable[[Mapping[str, str]], bool] = lambda _: True,
    ) -> Iterator[tuple[Row, dict[str, str]]]:
        """Each well-formed row with its cells by field. `unpublished` fields are read, but not kept."""
        kept = (column for field, column in self.at.items() if field not in unpublished)
        alignment = Alignment(self.table, kept, self.notes, of_table=self.table.file_name)
        for row in self.table.rows(progress):
            cells = Cells((field, row.cell(column)) for field, column in self.at.items())
            # The warnings quote no cell, since a shifted one may hold a customer's address.
            if alignment.is_overlong(row):
                self.fault("Rows with more cells than the header, left out", row)
            elif fault := alignment.fault(row, may_hold_private=may_hold_private(cells)):
                self.fault("Rows whose cells do not line up with the header, left out", row, fault)
            else:
                yield row, cells

    def identifier(self, row: Row, text: str) -> str:
        """Return a SKU as the shop has it, or a blank if a spreadsheet destroyed it."""
        if not is_destroyed_id(written := as_id(text)):
            return written
        self.fault("SKUs that a spreadsheet has rounded or made dates, not used", row, quoted(written))
        return ""

    def place(self, row: Row) -> str:
        return f"{self.table.file_name}, row {row.number}"

    def fault(self, kind: str, row: Row, detail: str = "") -> None:
        self.notes.count(kind, f"{self.place(row)}{f' ({detail})' if detail else ''}")
