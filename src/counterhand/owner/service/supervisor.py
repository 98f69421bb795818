"""Keeping the service's processes running.

Each stops when its stdin closes. That is a clean stop on Windows too, and happens even if we are killed.
"""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.owner.service.parts import Part

_POLL_SECONDS = 0.1
# A part that lasts this long has started well.
_STARTUP_SECONDS = 20
_LONGEST_WAIT_SECONDS = 60
# Longer than a server gives the calls under way.
_SECONDS_TO_STOP = 25

logger = logging.getLogger(__name__)


class _Supervised:
    def __init__(self, part: Part, home: Path) -> None:
        self._name = part.name
        self._command = [sys.executable, "-P", "-m", "counterhand", "--supervised", "--home", str(home)]
        self._command += part.arguments
        self._process: subprocess.Popen[bytes] | None = None
        self._starts = self._quick_ends = 0
        self._start_at = 0.0

    def keep_running(self) -> None:
        """Raises if the part refuses to start the first time, as when its port is taken."""
        now = time.monotonic()
        if not self._process:
            if now >= self._start_at:
                # In a session of its own, so that Ctrl-C reaches only us.
                self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, start_new_session=True)
                self._start_at, self._starts = now, self._starts + 1
            return
        if (status := self._process.poll()) is None:
            return
        self.ask_to_stop()
        self._process, is_quick = None, now - self._start_at < _STARTUP_SECONDS
        if is_quick and self._starts == 1 and status == 1:
            raise CounterhandError(f"The {self._name} could not start, so the service has stopped.")
        self._quick_ends = self._quick_ends + 1 if is_quick else 1
        wait = min(2 ** (self._quick_ends - 1), _LONGEST_WAIT_SECONDS)
        self._start_at = now + wait
        logger.error("The %s ended with status %d, and starts again in %d s.", self._name, status, wait)

    def ask_to_stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def end_by(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))
            self._process.kill()
            self._process.wait()


def supervise(parts: Sequence[Part], home: Path, stop: threading.Event) -> None:
    running = [_Supervised(part, home) for part in parts]
    try:
        while not stop.is_set():
            for each in running:
                each.keep_running()
            time.sleep(_POLL_SECONDS)
    finally:
        for each in running:
            each.ask_to_stop()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for each in running:
            each.end_by(deadline)
