"""Spreading batches of work over the machine's cores."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from counterhand.core.errors import CounterhandError
from counterhand.core.garbage import RARELY
from counterhand.core.processes import stop_with_parent

T = TypeVar("T")
R = TypeVar("R")

BATCH_SIZE = 500
# Starting the workers takes about as long as this many items do.
MIN_ITEMS_FOR_WORKERS = 8000
# One process takes in every result, and it cannot keep up with more workers than this.
_MAX_WORKERS = 4

_work: Callable[[Any], Any]


def batched(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield batch


def map_batches(work: Callable[[T], R], batches: Iterable[T], items: int) -> Iterator[R]:
    """Yield each batch's result, in order. `items` is how many there are in all the batches.

    `work` is pickled once for each worker. They stop when the iterator is dropped.
    """
    workers = min(_usable_cores(), _MAX_WORKERS)
    pool = _start_pool(work, workers) if workers > 1 and items >= MIN_ITEMS_FOR_WORKERS else None
    if not pool:
        yield from map(work, batches)
        return
    # `Executor.map` would take every batch at once, and hold them all in memory.
    running: deque[Future[R]] = deque()
    try:
        for batch in batches:
            running.append(pool.submit(_run, batch))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor:
        raise CounterhandError(
            "One of the import's processes was stopped, so nothing was changed. Is memory short?"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_pool(work: Callable[[Any], Any], workers: int) -> ProcessPoolExecutor | None:
    """None where the system has no semaphores, as in a container without /dev/shm."""
    # Otherwise a worker would start by importing Python's own modules from the current folder.
    # It stays set, because the pool starts its workers only as batches arrive.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        # A forked worker would share the import's lock, and the console's threads make forking unsafe.
        return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (work,))
    except (OSError, NotImplementedError):
        return None


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*RARELY)
    stop_with_parent()


def _run(batch: object) -> Any:
    return _work(batch)
