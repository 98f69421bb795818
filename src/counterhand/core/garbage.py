"""Holding back the garbage collector during an import."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Thresholds for the collector.
RARELY = (2_000_000, 10**9, 10**9)


@contextmanager
def rare_collections() -> Iterator[None]:
    """An import keeps millions of objects alive and makes few cycles, so scanning them is time lost."""
    usual = gc.get_threshold()
    gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
