"""Byte strings that wait in a temporary file with no name, once they are too many for memory."""

import weakref
from pathlib import Path
from tempfile import SpooledTemporaryFile

_BYTES_IN_MEMORY = 64_000_000
_LENGTH_BITS = 32


class Spool:
    def __init__(self, folder: Path | None = None) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=str(folder) if folder else None)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self._size, self._is_at_end = 0, True

    def add(self, data: bytes) -> int:
        """Return the number by which to get it back."""
        if not self._is_at_end:
            self._file.seek(self._size)
        start, self._is_at_end = self._size, True
        self._size += self._file.write(data)
        return start << _LENGTH_BITS | len(data)

    def get(self, number: int) -> bytes:
        start, length = divmod(number, 1 << _LENGTH_BITS)
        self._is_at_end = False
        self._file.seek(start)
        return self._file.read(length)
