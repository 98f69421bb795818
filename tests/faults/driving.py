"""Work done in a process that can be killed or starved. Each is forked from one that has loaded the code."""

import itertools
import os
import resource
import signal
import sys
from pathlib import Path

from counterhand.core.errors import explain
from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import Settings
from tests.serve.http.driving import PROCESSES

_FILE_EVENTS = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "sqlite3.connect")


def importing(home, kind, source, *, killed_at=None, file_bytes=None, spare_megabytes=None):
    """The exit code, and the message if the import was refused."""
    ours, theirs = PROCESSES.Pipe()
    process = PROCESSES.Process(
        target=_import, args=(home, kind, source, killed_at, file_bytes, spare_megabytes, theirs)
    )
    process.start()
    process.join(120)
    process.kill()
    with ours, theirs:
        return process.exitcode, ours.recv() if ours.poll() else ""


def killed_within(seconds, chance, work, *arguments):
    """Run `work` in a process, and kill it at a random moment. Returns whether it was still running then."""
    ours, theirs = PROCESSES.Pipe()
    process = PROCESSES.Process(target=_announced, args=(theirs, work, *arguments))
    process.start()
    with ours, theirs:
        assert ours.poll(60)
    process.join(chance.uniform(0, seconds))
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return bool(process.exitcode)


def _announced(pipe, work, *arguments):
    pipe.send("started")
    work(*arguments)


def publish(home, kind, path, adds=False):
    publishing = import_products if kind == "products" else import_orders
    publishing(home, Source(path, adds=adds), Settings(shop={"currency": "USD"}))


def sync(home, settings):
    steps = run_round(home, settings, force=False, sleep=lambda _: None).steps
    assert {step.state for step in steps[:2]} <= {"published", "unchanged"}, steps


def _import(home, kind, source, killed_at, file_bytes, spare_megabytes, pipe):
    events = itertools.count(1)

    def die(event, arguments):
        is_ours = event in _FILE_EVENTS and (
            event != "open" or str(arguments[0]).endswith(("current.json", ".db"))
        )
        if is_ours and next(events) == killed_at:
            os.kill(os.getpid(), signal.SIGKILL)

    if killed_at:
        sys.addaudithook(die)
    if file_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    if spare_megabytes:
        most = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (most + spare_megabytes * 10**6,) * 2)
    try:
        publish(home, kind, source)
    except Exception as error:
        pipe.send(explain(error))
        sys.exit(1)
