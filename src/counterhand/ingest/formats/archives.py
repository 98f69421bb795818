"""Opening a source that is several files, any of which may be a zip archive of more."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, comma_list, shorten
from counterhand.ingest.formats.files import MAX_FILE_BYTES, SourceFile, not_empty, open_source
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.workbooks import MAX_UNPACKED_BYTES, named_tabs

MAX_FILES = 200
# Real exports shrink to a twentieth or so. A small archive cannot do harm at any ratio.
_MAX_RATIO, _SMALL_BYTES = 200, 20_000_000
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xml", ".yml", ".json", ".jsonl")


def open_sources(
    paths: Iterable[Path | SourceFile], encoding: str | None, notes: Notes, tabs: Sequence[str] = ()
) -> list[SourceFile]:
    """Return the files, oldest first. An archive is unpacked in memory, and its files have its time.

    With `tabs`, a workbook gives a file for each of them.
    """
    files: list[SourceFile] = []
    size = 0
    for path in paths:
        for file in _unpacked(
            open_source(path, encoding) if isinstance(path, Path) else not_empty(path), notes
        ):
            files += named_tabs(file, tabs) if tabs and file.is_workbook else [file]
            size += len(file.data)
            if len(files) > MAX_FILES or size > MAX_FILE_BYTES:
                raise CounterhandError(
                    f"With {file.name}, the source is past the limit of {MAX_FILES} files and "
                    f"{MAX_FILE_BYTES // 10**6:,} MB."
                )
    return sorted(files, key=lambda file: file.modified_at)


def _unpacked(file: SourceFile, notes: Notes) -> Iterator[SourceFile]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data)) if file.is_workbook else None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise CounterhandError(
            f"{file.name} is a damaged or cut-off workbook or zip archive. Save it again."
        ) from None
    if not archive or "xl/workbook.xml" in archive.namelist():
        yield file
        return
    if {"mimetype", "[Content_Types].xml"} & set(archive.namelist()):
        raise CounterhandError(
            f"{file.name} is a document, but not an xlsx workbook. Save it as CSV or xlsx."
        )
    for entry in _exports_in(file, archive, notes):
        name = f"{file.name}/{_shown(entry)}"
        try:
            # An archive can understate a size. zipfile unpacks only that much, and then fails on the
            # checksum.
            with archive.open(entry) as member:
                data = member.read(entry.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
            raise CounterhandError(f"{name} is damaged or cut off. Download it again.") from None
        if not data.strip():
            raise CounterhandError(f"{name} is empty.")
        yield SourceFile(name, data, file.modified_at, file.given_encoding)


def _exports_in(file: SourceFile, archive: zipfile.ZipFile, notes: Notes) -> list[zipfile.ZipInfo]:
    entries = [
        entry
        for entry in sorted(archive.infolist(), key=lambda entry: (entry.date_time, entry.filename))
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    ]
    exports = _ending_in(entries, _SUFFIXES) or _ending_in(entries, (".txt",))
    if not exports:
        raise CounterhandError(
            f"{file.name} is a zip archive with no file ending in {comma_list(_SUFFIXES)}."
        )
    size = sum(entry.file_size for entry in exports)
    limit = min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, _MAX_RATIO * len(file.data)))
    if size > limit or len(exports) > MAX_FILES:
        raise CounterhandError(
            f"{file.name} is past the limit for zip archives: {MAX_FILES} files, and unpacked, "
            f"{MAX_UNPACKED_BYTES // 10**6} MB or {_MAX_RATIO} times its own size. Unpack it first."
        )
    # Only these two methods can be unpacked a bounded piece at a time.
    if any(
        e.flag_bits & 1 or e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in exports
    ):
        raise CounterhandError(f"{file.name} has a password or an unusual compression. Unpack it first.")
    if others := [_shown(entry) for entry in entries if entry not in exports]:
        notes.about_file(f"In {file.name}, these are not exports and were not read: {comma_list(others)}.")
    return exports


def _ending_in(entries: Iterable[zipfile.ZipInfo], suffixes: tuple[str, ...]) -> list[zipfile.ZipInfo]:
    return [entry for entry in entries if entry.filename.lower().endswith(suffixes)]


def _shown(entry: zipfile.ZipInfo) -> str:
    return shorten(clean_line(entry.filename), 100)
