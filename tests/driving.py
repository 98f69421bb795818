"""Driving the product from tests: importing files and calling tools through a real client."""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from functools import cached_property, partial

import pytest
from mcp import Client

from counterhand.core import parallel
from counterhand.core.errors import CounterhandError
from counterhand.core.progress import no_progress
from counterhand.ingest.pipeline.products import import_products
from counterhand.ingest.pipeline.source import Source
from counterhand.owner.mcp_client import text_of
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import Settings

COMMAND = [sys.executable, "-m", "counterhand"]
# The same command from the fork server, which conftest.py starts.
WARM_COMMAND = list(COMMAND)
MEANING = "COUNTERHAND_CATALOG__SEARCH_BY_MEANING"
IS_SOAK = os.environ.get("SOAK") == "true"


def rounds(usual, *, soak):
    """How many times a kill or fuzz test repeats. `make soak` runs the long rounds."""
    return soak if IS_SOAK else usual


def run(*arguments, **options):
    return subprocess.run(
        [*WARM_COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )


def wait_until(condition, log):
    """For what another process does. If it never happens, that process's log is shown."""
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)


def home_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def snapshot_bytes(home):
    return home_bytes(home / "snapshots")


def audit_records(home):
    return [json.loads(line) for line in (home / "audit" / "audit.jsonl").read_text().splitlines()]


class Caller:
    """An MCP client, which checks every result against its tool's output schema."""

    def __init__(self, portal, stack, server, **options):
        self._portal = portal
        self.client = stack.enter_context(portal.wrap_async_context_manager(Client(server, **options)))

    def ask(self, method, *arguments, **options):
        return self._portal.call(partial(getattr(self.client, method), *arguments, **options))

    def tools(self):
        return {tool.name: tool for tool in self.ask("list_tools").tools}

    def call(self, tool, /, **arguments):
        result = self.ask("call_tool", tool, arguments)
        assert not result.is_error, text_of(result)
        assert json.loads(text_of(result)) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.ask("call_tool", tool, arguments)
        assert result.is_error, text_of(result)
        return text_of(result)


class Shop:
    """One home, with its storefront running."""

    def __init__(self, folder, connect):
        self.folder = folder
        self.home = folder / "home"
        self.now = datetime(2026, 6, 15, 12, tzinfo=UTC)
        self.catalog_settings = {}
        self._connect = connect

    def file(self, content, name="products.csv"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def publish(self, source, **options):
        """`source` is a path, or a file's content."""
        return self.import_from(self.file(source) if isinstance(source, str | bytes) else source, **options)

    def import_from(
        self, path, *, currency="USD", inventory=(), settings=None, progress=no_progress, **options
    ):
        inventory = [
            self.file(f, f"stock{n}.csv") if isinstance(f, str) else f for n, f in enumerate(inventory)
        ]
        source = Source(path, currency=currency, inventory=inventory, **options)
        self.report = import_products(self.home, source, Settings(**settings or {}), progress)
        self.warnings = "\n".join(self.report.notes.render())
        return self.report

    def refusal(self, source, **options):
        with pytest.raises(CounterhandError) as raised:
            self.publish(source, **options)
        return str(raised.value)

    @cached_property
    def storefront(self):
        settings = Settings(limits={"calls_per_minute": 0}, catalog=self.catalog_settings)
        return self._connect(storefront.create_server(self.home, settings, lambda: self.now))

    def search(self, query, **arguments):
        return self.storefront.call("search_products", query=query, **arguments)

    def found(self, query, **arguments):
        """The names of the exact matches."""
        return [hit["name"] for hit in self.search(query, limit=20, **arguments)["results"] if hit["exact"]]

    def details(self, sku):
        return self.storefront.call("get_product_details", sku=sku)

    def variants(self, sku):
        return [(v["title"], v["price"], v["status"]) for v in self.details(sku)["variants"]]

    def availability(self, sku, size=None):
        return self.storefront.call("check_product_availability", sku=sku, size=size)

    def lacks(self, sku):
        return "No product has the sku" in self.storefront.error("get_product_details", sku=sku)


def use_workers(monkeypatch, batch_size):
    """Have even a small import share its batches among two processes."""
    monkeypatch.setattr(parallel, "BATCH_SIZE", batch_size)
    monkeypatch.setattr(parallel, "MIN_ITEMS_FOR_WORKERS", 1)
    monkeypatch.setattr(parallel, "_usable_cores", lambda: 2)
