"""Checksums of a snapshot's files. SQLite and tantivy could return wrong results from a damaged file."""

import os
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel

# Reading a larger file would slow startup, so it is trusted while its modification time is unchanged.
_ALWAYS_READ_BYTES = 16_000_000

FileStats = list[tuple[int, int, int] | None]


class FileChecksum(BaseModel):
    size: int
    crc32: int
    modified_ns: int


def checksum_files(folder: Path) -> dict[str, FileChecksum]:
    """Empty files are skipped, because they are lock files."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size)
    return {path.relative_to(folder).as_posix(): checksum_of(path) for path in files}


def checksum_of(path: Path) -> FileChecksum:
    status = path.stat()
    return FileChecksum(size=status.st_size, crc32=_crc32(path), modified_ns=status.st_mtime_ns)


def damaged_files(
    folder: Path, checksums: Mapping[str, FileChecksum], *, read_all: bool = False
) -> list[str]:
    """The names of the files that are missing or not as they were written."""

    def is_intact(path: Path, checksum: FileChecksum) -> bool:
        try:
            status = path.stat()
            is_trusted = checksum.size > _ALWAYS_READ_BYTES and status.st_mtime_ns == checksum.modified_ns
            return status.st_size == checksum.size and (
                (is_trusted and not read_all) or _crc32(path) == checksum.crc32
            )
        except FileNotFoundError:
            return False

    return [name for name, checksum in checksums.items() if not is_intact(folder / name, checksum)]


def file_stats(paths: Iterable[str]) -> FileStats:
    """Return each file's (inode, size, mtime), to detect writes. None means the file is missing."""
    stats: FileStats = []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 - every call pays for this, and a Path doubles it
            stats.append((status.st_ino, status.st_size, status.st_mtime_ns))
        except OSError:
            stats.append(None)
    return stats


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
