"""Starting programs, talking to them, and reading what they cost from Linux's own accounts."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

COUNTERHAND = (sys.executable, "-m", "counterhand")
MEANING = "COUNTERHAND_CATALOG__SEARCH_BY_MEANING"
Command = Sequence[object]

# A child inherits its parent's peak of memory, so a small parent stands between. The kernel keeps only the
# largest process's peak, so the sum of an import's processes is sampled as well.
_MEASURER = """
import pathlib, resource, subprocess, sys

def pages(root):
    family, total = {root}, 0
    for pid in sorted(int(path.name) for path in pathlib.Path("/proc").glob("[0-9]*")):
        try:
            fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if pid == root or int(fields[1]) in family:
            family.add(pid)
            total += int(fields[21])
    return total

process, most = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL), 0
while process.returncode is None:
    most = max(most, pages(process.pid) * resource.getpagesize())
    try:
        process.wait(0.5)
    except subprocess.TimeoutExpired:
        pass
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, max(most, used.ru_maxrss * 1024) / 1e6)
sys.exit(process.returncode)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def environment(**variables: str) -> dict[str, str]:
    """With none of the owner's own settings, and with words alone unless `variables` says otherwise."""
    kept = (name for name in os.environ if name in ("PATH", "HOME", "LANG") or name.startswith("HF_"))
    return {name: os.environ[name] for name in kept} | {MEANING: "false"} | variables


def measured(*command: object) -> Cost:
    started = time.perf_counter()
    said = subprocess.check_output([sys.executable, "-c", _MEASURER, *map(str, command)], env=environment())
    return Cost(time.perf_counter() - started, *map(float, said.split()))


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    return _megabytes(pid, "VmHWM:")


def resident_megabytes(pid: int) -> float:
    return _megabytes(pid, "VmRSS:")


def _megabytes(pid: int, field: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(field)[2].split()[0]) * 1024 / 1e6


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


@contextmanager
def running(
    command: Command, variables: Mapping[str, str] = {}, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        list(map(str, command)), env=environment(**variables), stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args!r} ended with {process.returncode}")


class Stdio:
    """The least client that every server accepts, so that a timing is the server's."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self.pid, self._to, self._from, self._ids = process.pid, process.stdin, process.stdout, count(1)
        client = {"name": "benchmarks", "version": "1"}
        greeting = self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.instructions = greeting.get("instructions", "")
        self._send(method="notifications/initialized")
        self.tools = self._ask("tools/list")["tools"]

    def texts(self, tool: str, **arguments: object) -> list[str]:
        result = self._ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(f"{tool} {arguments}: {result['content']}")
        return [block["text"] for block in result["content"]]

    def call(self, tool: str, **arguments: object) -> Any:
        return json.loads(self.texts(tool, **arguments)[0])

    def _send(self, **message: object) -> None:
        self._to.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._to.flush()

    def _ask(self, method: str, **params: object) -> Any:
        self._send(id=(asked := next(self._ids)), method=method, params=params)
        for answer in map(json.loads, self._from):
            if answer.get("id") == asked:
                if "error" in answer:
                    raise RuntimeError(f"{method}: {answer['error']}")
                return answer["result"]
        raise RuntimeError(f"The server ended before it answered {method}.")


@contextmanager
def over_stdio(command: Command, **variables: str) -> Iterator[Stdio]:
    with running(command, variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Stdio(process)


@contextmanager
def our_server(name: str, home: Path, *, by_meaning: bool = False) -> Iterator[Stdio]:
    command = (*COUNTERHAND, "serve", name, "--home", home)
    with over_stdio(
        command, COUNTERHAND_LIMITS__CALLS_PER_MINUTE="0", **{MEANING: str(by_meaning)}
    ) as server:
        yield server
