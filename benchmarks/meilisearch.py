"""Meilisearch on loopback, with its default ranking."""

import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from benchmarks.bench import Bench
from benchmarks.processes import Cost, cpu_seconds, free_port, peak_megabytes, running, wait_for_port

_INDEX = "/indexes/products"


class Meilisearch:
    def __init__(self, web: httpx2.Client, pid: int) -> None:
        self._web, self._pid = web, pid

    def index(self, documents: Path, searchable: Sequence[str], filterable: Sequence[str] = ()) -> Cost:
        settings = {"searchableAttributes": searchable, "filterableAttributes": filterable}
        self._finish(self._web.patch(f"{_INDEX}/settings", json=settings))
        started, cpu_before = time.perf_counter(), cpu_seconds(self._pid)
        lines = {"content-type": "application/x-ndjson"}
        self._finish(
            self._web.post(f"{_INDEX}/documents?primaryKey=id", content=documents.read_bytes(), headers=lines)
        )
        return Cost(
            time.perf_counter() - started, cpu_seconds(self._pid) - cpu_before, peak_megabytes(self._pid)
        )

    def search(self, query: str, filter: str | None = None) -> Any:
        wanted = {"q": query, "limit": 10, "filter": filter}
        return self._web.post(f"{_INDEX}/search", json=wanted).raise_for_status().json()

    def _finish(self, accepted: httpx2.Response) -> None:
        address = f"/tasks/{accepted.raise_for_status().json()['taskUid']}"
        while (task := self._web.get(address).json())["status"] in ("enqueued", "processing"):
            time.sleep(0.25)
        if task["status"] != "succeeded":
            raise RuntimeError(f"Meilisearch failed: {task['error']}")


@contextmanager
def meilisearch(bench: Bench) -> Iterator[Meilisearch]:
    port = free_port()
    command = [bench.peers / "conda/bin/meilisearch", "--no-analytics", "--http-addr", f"127.0.0.1:{port}"]
    command += ["--log-level", "ERROR", "--http-payload-size-limit", "2GB"]
    with (
        TemporaryDirectory(dir=bench.scratch) as folder,
        running(command, cwd=folder, stdout=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600) as web,
    ):
        wait_for_port(port, process)
        yield Meilisearch(web, process.pid)
