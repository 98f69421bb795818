"""Ruling out, without a scan of every SKU, that a query is part of one."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RUN_BYTES, _HASH_BITS = 4, 21
_KNUTHS_MULTIPLIER = np.uint32(2654435761)
_CHUNK = 1 << 20


class CodeFilter:
    """Holds a hash of each run of four bytes in the codes."""

    def __init__(self, codes: mmap.mmap) -> None:
        self._is_present = np.zeros(1 << _HASH_BITS, bool)
        for start in range(0, len(codes), _CHUNK):
            self._is_present[_hashes(codes[start : start + _CHUNK + _RUN_BYTES - 1])] = True

    def may_contain(self, text: bytes) -> bool:
        return bool(self._is_present[_hashes(text)].all())


def _hashes(data: bytes) -> NDArray[Any]:
    runs = np.ndarray(max(len(data) - _RUN_BYTES + 1, 0), "<u4", data, strides=1)
    hashes: NDArray[Any] = (runs * _KNUTHS_MULTIPLIER) >> np.uint32(32 - _HASH_BITS)
    return hashes
