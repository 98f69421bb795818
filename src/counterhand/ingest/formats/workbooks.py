"""The cells of an xlsx workbook, as the text a CSV export would hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import clean_line, comma_list, lookup_key, quoted
from counterhand.ingest.formats.files import MAX_CELL_CHARACTERS, SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.numbers import unambiguous_text

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 10_000_000

_CELL_WITH_VALUE = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^<>/]{0,200}>')
_SHARED_STRING_USE = re.compile(rb't="s"[^<>]{0,200}><(?:\w+:)?v>(\d{1,9})<')
_SHARED_STRING_END = re.compile(rb"</(?:\w+:)?si>")


def read_sheets(file: SourceFile) -> list[list[list[str]]]:
    """The rows of each visible sheet."""
    with _opened(file) as (workbook, names):
        return [
            [_texts(file, row) for row in workbook.get_sheet_by_name(name).to_python(False)] for name in names
        ]


def filled_tabs(file: SourceFile) -> list[str]:
    """Return the names of a workbook's visible tabs that have more than one row, if there are several."""
    if not file.is_workbook:
        return []
    with _opened(file) as (workbook, names):
        filled = [name for name in names if len(names) > 1 and workbook.get_sheet_by_name(name).height > 1]
    return filled if len(filled) > 1 else []


def named_tabs(file: SourceFile, tabs: Sequence[str]) -> list[SourceFile]:
    """Return each of these tabs of a workbook as a file of its own."""
    with _opened(file) as (_, names):
        known = {lookup_key(name): name for name in names}
    if missing := [tab for tab in tabs if lookup_key(tab) not in known]:
        raise CounterhandError(
            f"{file.name} has no tab {quoted(missing[0])}. Its tabs: {comma_list(map(quoted, names), 30)}."
        )
    chosen = dict.fromkeys(known[lookup_key(tab)] for tab in tabs)
    return [replace(file, name=f"{file.name} ({clean_line(tab)})", tab=tab) for tab in chosen]


def note_unread_sheets(file: SourceFile, notes: Notes) -> None:
    if filled := filled_tabs(file):
        notes.about_file(Notice("one_tab_fits", name=file.name, names=comma_list(map(quoted, filled))))


@contextmanager
def _opened(file: SourceFile) -> Iterator[tuple[CalamineWorkbook, list[str]]]:
    """Yield the workbook, with the names of its visible sheets."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise CounterhandError(
                    f"{file.name} is a zip archive, not an xlsx workbook. Unpack it first."
                )
            if not _is_within_limits(archive):
                raise CounterhandError(
                    f"{file.name} is past the limit for workbooks: {MAX_UNPACKED_BYTES // 10**6} MB unpacked "
                    f"and {MAX_CELLS:,} cells. Save the sheet as CSV."
                )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        visible = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        names = [each.name for each in workbook.sheets_metadata if (each.typ, each.visible) == visible]
        yield workbook, [file.tab] if file.tab else names
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, CalamineError):
        raise CounterhandError(f"{file.name} is a damaged or cut-off workbook. Save it again.") from None


def _is_within_limits(archive: zipfile.ZipFile) -> bool:
    """Check before parsing: calamine allocates all cells up to the last, and copies each string per use."""
    size = sum(entry.file_size for entry in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        return False
    names = archive.namelist()
    lengths = [0]
    for name in (name for name in names if name.endswith("sharedStrings.xml")):
        for chunk in _chunks(archive, name):
            rest, *others = map(len, _SHARED_STRING_END.split(chunk))
            lengths[-1] += rest
            lengths += others
    cells = 0
    for name in (name for name in names if "worksheets/" in name):
        height = width = 0
        for chunk in _chunks(archive, name):
            places = _CELL_WITH_VALUE.findall(chunk)
            height = max([height, *(int(row) for _, row in places)])
            width = max([width, *map(_column_number, {letters for letters, _ in places})])
            size += sum(
                lengths[at] for at in map(int, _SHARED_STRING_USE.findall(chunk)) if at < len(lengths)
            )
        cells += height * width
    return size <= MAX_UNPACKED_BYTES and cells <= MAX_CELLS


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    # An archive can understate a size. zipfile reads only that far, and then fails on the checksum.
    with archive.open(name) as part:
        while chunk := part.read(1 << 22):
            yield chunk


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _texts(file: SourceFile, row: list[Any]) -> list[str]:
    texts = [_number(cell) if isinstance(cell, float) else str(cell) for cell in row]
    if max(map(len, texts), default=0) > MAX_CELL_CHARACTERS:
        raise CounterhandError(
            f"{file.name} has a cell longer than the limit of {MAX_CELL_CHARACTERS:,} characters."
        )
    return texts


def _number(cell: float) -> str:
    # Fifteen digits are what a spreadsheet shows.
    return unambiguous_text(Decimal(f"{cell:.15g}"))
