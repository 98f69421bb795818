"""Long work, such as an import. In a process of its own, it outlasts a reload and can be stopped."""

import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Literal, NamedTuple

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.periods import utc_now
from counterhand.core.processes import stop_with_parent
from counterhand.core.progress import Progress
from counterhand.owner.console.served import served_folders

# Where it can, each job starts from a process that has loaded the pipeline, which saves seconds.
if sys.platform == "win32":
    _PROCESSES = multiprocessing.get_context("spawn")
else:
    _PROCESSES = multiprocessing.get_context("forkserver")
_PROGRESS_SECONDS = 0.2
_SECONDS_TO_STOP = 5


@dataclass(frozen=True)
class Outcome:
    """What one step of a job did."""

    title: str
    tone: Literal["good", "warn", "bad"] = "good"
    facts: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Set where a kind of data, such as "products", was not imported until the owner accepts a loss.
    awaits_consent: str = ""
    # The names of some of what would be lost.
    lost: list[str] = field(default_factory=list)


class Stage(NamedTuple):
    name: str
    done: int = 0
    # 0 if it is not known.
    total: int = 0


# It is pickled, so it is a module's function, or a `partial` of one.
Task = Callable[[Path, Progress], Iterator[Outcome]]


@dataclass
class Job:
    title: str
    # The screen that started it.
    screen: str
    stage: Stage = field(default_factory=lambda: Stage("Starting"))
    outcomes: list[Outcome] = field(default_factory=list)
    # To the second, as the records of `sync` are.
    started_at: datetime = field(default_factory=lambda: utc_now().replace(microsecond=0))
    # Whether it imports the dropped files, which can then be tried again.
    is_of_upload: bool = False
    is_running: bool = True
    is_cancelled: bool = False
    # The kinds of data that it replaced, which is known once it has ended.
    replaced: list[str] = field(default_factory=list)

    @property
    def awaits_consent(self) -> str:
        return next((each.awaits_consent for each in self.outcomes if each.awaits_consent), "")

    @property
    def has_failed(self) -> bool:
        return any(outcome.tone == "bad" for outcome in self.outcomes)


class Jobs:
    """The console's jobs, of which one runs at a time."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.latest: Job | None = None
        self._process: BaseProcess | None = None

    @property
    def running(self) -> Job | None:
        return self.latest if self.latest and self.latest.is_running else None

    def refuse_if_running(self) -> None:
        if self.running:
            raise CounterhandError(f"{self.running.title} is still under way. Wait for it, or cancel it.")

    def start(self, job: Job, task: Task, on_end: Callable[[Job], None] = lambda _: None) -> None:
        self.refuse_if_running()
        _PROCESSES.set_forkserver_preload([f"{__package__}.tasks.importing", f"{__package__}.tasks.upkeep"])
        before = served_folders(self._home)

        def end(job: Job) -> None:
            job.replaced = [name for name, now in served_folders(self._home).items() if now != before[name]]
            on_end(job)

        ours, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_work, args=(self._home, theirs))
        self._process.start()
        self.latest = job
        theirs.close()
        threading.Thread(target=_follow, args=(job, self._process, ours, task, end), daemon=True).start()

    def cancel(self) -> None:
        if (job := self.running) and (process := self._process):
            job.is_cancelled = True
            process.terminate()
            # A library's long call cannot be interrupted. What a kill leaves behind, the next import clears.
            (timer := threading.Timer(_SECONDS_TO_STOP, process.kill)).daemon = True
            timer.start()


def _follow(
    job: Job, process: BaseProcess, pipe: Connection, task: Task, on_end: Callable[[Job], None]
) -> None:
    with pipe, suppress(EOFError, OSError):
        pipe.send(task)
        while True:
            if isinstance(message := pipe.recv(), Outcome):
                job.outcomes.append(message)
            else:
                job.stage = message
    process.join()
    if process.exitcode and not job.is_cancelled:
        facts = ["Your earlier data is still here. The computer may be short of memory."]
        job.outcomes.append(Outcome("It stopped before it was done", "bad", facts))
    try:
        on_end(job)
    finally:
        job.is_running = False


def _work(home: Path, pipe: Connection) -> None:
    # Unwinding the stack removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop_with_parent()
    told, told_at = "", 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal told, told_at
        if stage != told or time.monotonic() - told_at > _PROGRESS_SECONDS:
            told, told_at = stage, time.monotonic()
            pipe.send(Stage(stage, done, total))

    with suppress(BrokenPipeError, EOFError):
        try:
            for outcome in pipe.recv()(home, progress):
                pipe.send(outcome)
        except Exception as error:
            pipe.send(Outcome("That did not work", "bad", [explain(error)]))
