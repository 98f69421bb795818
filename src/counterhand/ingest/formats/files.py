"""Opening a source file: size limits, encoding detection and decoding."""

import io
import stat
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TextIO

import chardet

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.ingest.formats.notes import Notes

MAX_FILE_BYTES = 1_000_000_000
MAX_CELL_CHARACTERS = 2_000_000
MAX_NESTING = 64

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = [f"cp{number}" for number in (*range(1250, 1258), 874, 932, 949, 950)] + [
    "gb18030",
    "iso8859-2",
]


@dataclass
class SourceFile:
    name: str
    data: bytes
    modified_at: datetime
    given_encoding: str | None = None
    # For a workbook, the only tab to read. If it is blank, any visible tab may be read.
    tab: str = ""

    @cached_property
    def encoding(self) -> str:
        encoding = (
            self.given_encoding
            or chardet.detect(
                self.data,
                max_bytes=len(self.data),
                include_encodings=_UNICODE + _CODE_PAGES,
                compat_names=False,
            )["encoding"]
        )
        if not encoding:
            raise CounterhandError(
                f"{self.name} is a binary file, not text or an xlsx workbook. If it is a spreadsheet, save "
                "it as CSV or xlsx. If it is compressed, unpack it."
            )
        return encoding

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    def open(self) -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")

    def read(self, stream: TextIO, size: int = -1, *, line: bool = False) -> str:
        try:
            return stream.readline(size) if line else stream.read(size)
        except UnicodeError:
            raise CounterhandError(
                f"{self.name} is cut off, or is not all {self.encoding} text. Export it again."
            ) from None

    def text(self, size: int = -1) -> str:
        """Return the text without a leading byte order mark or whitespace."""
        return self.read(self.open(), size).lstrip("\ufeff \t\r\n")

    def note_encoding(self, notes: Notes) -> None:
        """Warn the owner which code page was used, since detection is only a guess."""
        if self.is_workbook or self.given_encoding:
            return
        if self.encoding not in _UNICODE and not self.data.isascii():
            notes.about_file(Notice("not_utf8", "set_encoding", name=self.name, encoding=self.encoding))


def open_source(path: Path, encoding: str | None = None, max_bytes: int = MAX_FILE_BYTES) -> SourceFile:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise CounterhandError(f"{path} is {'a folder, ' if path.is_dir() else ''}not a file.")
        if status.st_size > max_bytes:
            raise CounterhandError(f"{path.name} is larger than the limit of {max_bytes // 10**6:,} MB.")
        data = path.read_bytes()
    except FileNotFoundError:
        raise CounterhandError(f"{path} does not exist.") from None
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise CounterhandError(f"{encoding} is not an encoding. Use one such as utf-8 or cp1250.") from None
    return not_empty(SourceFile(path.name, data, datetime.fromtimestamp(int(status.st_mtime), UTC), encoding))


def not_empty(file: SourceFile) -> SourceFile:
    if not file.data.strip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"):
        raise CounterhandError(f"{file.name} is empty.")
    return file
