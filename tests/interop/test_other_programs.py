"""Other people's clients and checkers, against the real server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.driving import COMMAND
from tests.programs import installed, node

HERE = Path(__file__).parent
SCENARIOS = (
    *("tools-list", "resources-list", "prompts-list", "caching", "http-header-validation"),
    *(
        "dns-rebinding-protection",
        "sep-2164-resource-not-found",
        "server-sse-multiple-streams",
        "server-stateless",
    ),
)
# These call tools that only the suite's own sample server has.
NEED_ITS_SAMPLE = {"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"}


def output_of(*command, **variables):
    environment = os.environ | {"PATH": f"{node().parent}{os.pathsep}{os.environ['PATH']}"} | variables
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=180, env=environment
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_typescript_and_the_first_python_sdk_search_and_set_an_alert(hosting):
    server = hosting.serve()
    clients = {"CAP1": [node(), HERE / "client.mjs"], "CAP2": [sys.executable, "-S", HERE / "old_client.py"]}
    for sku, command in clients.items():
        said = output_of(
            *command, f"{server.url}/mcp", server.token(), sku, PYTHONPATH=str(installed(".tools/mcp1"))
        )
        found, alert, questions = json.loads(said).values()
        assert found["results"][0]["name"] == "Jacket"
        assert alert["sku"] == sku
        assert len(questions) == 1
    assert hosting.shop.statuses() == ["active", "active"]


@pytest.mark.parametrize(("server", "tools"), [("storefront", 10), ("services", 4), ("orders", 9)])
def test_the_inspectors_strict_listing(demo_home, tmp_path, server, tools):
    entry = {"command": COMMAND[0], "args": [*COMMAND[1:], "serve", server, "--home", str(demo_home)]}
    (config := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"ours": entry}}))
    inspector = [
        installed("tests/node_modules/.bin/mcp-inspector"),
        "--cli",
        "--config",
        config,
        "--server",
        "ours",
    ]
    said = output_of(*inspector, "--method", "tools/list", "--strict", HOME=str(tmp_path))
    assert len(json.loads(said)["tools"]) == tools


def test_the_conformance_scenarios_that_apply_to_any_server(hosting, tmp_path, monkeypatch):
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(tmp_path / "compiled"))
    hosting.settings["http"]["public_browsing"] = True
    hosting.settings["limits"]["calls_per_minute"] = 0
    suite = [
        node(),
        installed("tests/node_modules/.bin/conformance"),
        "server",
        "--url",
        f"{hosting.serve().url}/mcp",
    ]
    for scenario in SCENARIOS:
        options = [
            "--scenario",
            scenario,
            "--spec-version",
            "2026-07-28",
            "--output-dir",
            tmp_path / scenario,
        ]
        done = subprocess.run([*suite, *options], capture_output=True, text=True, timeout=120, cwd=tmp_path)
        checks = [
            c for path in (tmp_path / scenario).rglob("checks.json") for c in json.loads(path.read_text())
        ]
        assert any(check["status"] == "SUCCESS" for check in checks), done.stdout + done.stderr
        assert {check["id"] for check in checks if check["status"] == "FAILURE"} <= NEED_ITS_SAMPLE, (
            done.stdout
        )
