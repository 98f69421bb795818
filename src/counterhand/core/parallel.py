"""Spreading batches of work over the machine's cores."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing, suppress
from itertools import islice
from multiprocessing.queues import Queue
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
# With this many batches waiting for each worker, the next is done here, which saves sending it.
_BATCHES_FOR_A_WORKER = 3
# Threads feed the workers' pipes, a piece at a time. At Python's usual 5 ms a turn, the workers would starve.
_SWITCH_SECONDS = 0.0002

# In a worker: the queue that brings each job's function, and the number and function of the current job.
_functions: "Queue[tuple[int, bytes]]"
_job: tuple[int, Callable[[Any], Any]] = (0, id)


def batched(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield batch


class Workers:
    """Processes that are started by the first large job, and then serve each later one."""

    def __init__(self) -> None:
        # This process takes a share of the batches too.
        self._count = min(_usable_cores() - 1, _MAX_WORKERS)
        self._pool: ProcessPoolExecutor | None = None
        self._jobs = 0

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._functions.cancel_join_thread()
            self._functions.close()

    def map(self, work: Callable[[T], R], batches: Iterable[T], items: int) -> Iterator[R]:
        """Yield each batch's result, in order. `items` is how many there are in all the batches."""
        if not self._count or items < MIN_ITEMS_FOR_WORKERS or not (pool := self._pool or self._start()):
            yield from map(work, batches)
            return
        # `work` may be large, so each worker is sent it once, and not with every batch.
        self._jobs += 1
        pickled = pickle.dumps(work)
        for _ in range(self._count):
            self._functions.put((self._jobs, pickled))
        # `Executor.map` would take every batch at once, and hold them all in memory.
        running: deque[Future[R]] = deque()
        most, usual_interval = _BATCHES_FOR_A_WORKER * self._count, sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            for batch in batches:
                if sum(not each.done() for each in running) < most:
                    running.append(pool.submit(_run, self._jobs, batch))
                else:
                    running.append(own := Future[R]())
                    own.set_result(work(batch))
                while running and (running[0].done() or len(running) > 4 * most):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor:
            raise CounterhandError(
                "One of the import's processes was stopped, so nothing was changed. Is memory short?"
            ) from None
        finally:
            sys.setswitchinterval(usual_interval)

    def _start(self) -> ProcessPoolExecutor | None:
        """None where the system has no semaphores, as in a container without /dev/shm."""
        # Otherwise a worker would start by importing Python's own modules from the current folder.
        # It stays set, because the pool starts its workers only as batches arrive.
        os.environ["PYTHONSAFEPATH"] = "1"
        # A forked worker would share the import's lock, and the console's threads make forking unsafe.
        context = multiprocessing.get_context("spawn")
        with suppress(OSError, NotImplementedError, ImportError):
            self._functions: Queue[tuple[int, bytes]] = context.Queue()
            self._pool = ProcessPoolExecutor(self._count, context, _start_worker, (self._functions,))
        return self._pool


def map_batches(work: Callable[[T], R], batches: Iterable[T], items: int) -> Iterator[R]:
    """Like `Workers.map`, with workers that stop when the iterator is dropped."""
    with closing(Workers()) as workers:
        yield from workers.map(work, batches, items)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(functions: "Queue[tuple[int, bytes]]") -> None:
    global _functions
    _functions = functions
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*RARELY)
    stop_with_parent()


def _run(job: int, batch: object) -> Any:
    global _job
    # The queue may still have the function of an earlier job, meant for a worker that was given none of it.
    while _job[0] != job:
        number, pickled = _functions.get()
        _job = number, pickle.loads(pickled)
    return _job[1](batch)
