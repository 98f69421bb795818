import os
import signal
import socket
from pathlib import Path

import httpx2
import pytest

from counterhand.owner.service.parts import service_parts
from counterhand.settings.loading import Settings
from tests.database_servers import free_port
from tests.driving import run, wait_until
from tests.serve.http.signin.driving import Assistant
from tests.shoppers.driving import JACKET, catalog

OPEN = {"public_browsing": True}


def parts_of(process):
    """By a word of its command, each part's process ID."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    commands = {int(child): Path(f"/proc/{child}/cmdline").read_text().split("\0") for child in children}
    return {
        word: pid for pid, words in commands.items() for word in ("serve", "sync", "alerts") if word in words
    }


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def is_up(url):
    try:
        return httpx2.get(f"{url}/healthz", verify=False).is_success
    except httpx2.TransportError:
        return False


def test_it_serves_syncs_sends_restarts_a_part_and_stops(builtin, tmp_path):
    shop, port = builtin.shop, free_port()
    (export := tmp_path / "products.csv").write_text(catalog())
    builtin.settings["shop"]["currency"] = "USD"
    builtin.settings |= {"sources": {"products": export}, "sync": {"settle_seconds": 0}}
    builtin.settings["http"]["public_url"] = f"http://127.0.0.1:{port}"
    service = builtin.start("run", "--every", "3s", COUNTERHAND_CATALOG__SEARCH_BY_MEANING="false")
    server = builtin.replica(port, service)
    tokens = Assistant(builtin, server).sign_in()
    assert server.create(tokens["access_token"], JACKET)["structuredContent"]["status"] == "active"
    before = parts_of(service)
    os.kill(before["serve"], signal.SIGKILL)
    export.write_text(catalog(medium=5))
    wait_until(lambda: len(shop.mail.received) == 2 and is_up(server.url), builtin.log)
    assert "back in stock" in shop.mail.received[-1]["Subject"]
    assert server.post(tokens["access_token"]).status_code == 200
    after = parts_of(service)
    assert [name for name in ("serve", "sync", "alerts") if after[name] != before[name]] == ["serve"]
    service.terminate()
    service.join(15)
    assert service.exitcode == 0
    assert all(map(has_ended, after.values()))
    assert "Traceback" not in builtin.log.read_text()


def test_its_parts_stop_if_it_is_killed_and_it_stops_if_one_cannot_start(hosting):
    del hosting.settings["mail"]
    service = hosting.start("run", "--http", f"127.0.0.1:{(port := free_port())}")
    hosting.replica(port, service)
    parts = parts_of(service)
    service.kill()
    wait_until(lambda: has_ended(parts["serve"]), hosting.log)
    with socket.create_server(("127.0.0.1", port)):
        (second := hosting.start("run", "--http", f"127.0.0.1:{port}")).join(60)
    assert second.exitcode == 1
    assert "Cannot listen on" in hosting.log.read_text()


def test_settings_that_cannot_work_start_nothing():
    assert "auth.builtin = true" in run("run").stderr


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({"http": OPEN}, ["serve storefront --http 127.0.0.1:8000"]),
        (
            {"http": OPEN, "sources": {"services": "s.json"}},
            ["serve services --http 127.0.0.1:8000", "sync --every 5m"],
        ),
        (
            {"http": OPEN | {"services_url": "https://s.example"}, "sources": {"products": "p.csv"}},
            [
                "serve storefront --http 127.0.0.1:8000",
                "serve services --http 127.0.0.1:8001",
                "sync --every 5m",
            ],
        ),
    ],
)
def test_it_runs_what_the_shop_has(tmp_path, settings, parts):
    found = service_parts(tmp_path, Settings(**settings), None, 1, "5m")
    assert [" ".join(part.arguments[:4]) for part in found] == parts
