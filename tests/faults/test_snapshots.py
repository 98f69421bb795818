"""Whatever befalls an import or its files, a call is answered from one whole snapshot or refused clearly."""

import itertools
import os
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from counterhand.owner.mcp_client import text_of
from counterhand.serve.orders import server as orders
from counterhand.serve.storefront import server as storefront
from counterhand.settings.loading import Settings
from tests.driving import rounds
from tests.exports import product, shopify
from tests.faults.driving import importing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's signals and limits")


def mugs(price):
    return shopify(*(product(f"Mug {number}", price=price) for number in range(price)))


class Editions:
    """Edition N has N products that cost N each, or N orders of 100."""

    def __init__(self, kind, shop, books, connect):
        self.kind, self.home, self._shop, self._books, self._connect = kind, shop.home, shop, books, connect

    def source(self, number):
        if self.kind == "products":
            return self._shop.file(mugs(number))
        for rows in (self._books.rows[table] for table in ("orders", "order_items", "payments")):
            rows.clear()
        for _ in range(number):
            self._books.order()
        return self._books.database()

    def load(self, number, **faults):
        return importing(self.home, self.kind, self.source(number), **faults)

    def server(self):
        module = storefront if self.kind == "products" else orders
        return self._connect(module.create_server(self.home, Settings(limits={"calls_per_minute": 0})))

    def served_by(self, server):
        """The edition's number, or the error."""
        call = ("search_products", {"query": "mug"}) if self.kind == "products" else ("summary_stats", {})
        result = server.ask("call_tool", *call)
        if result.is_error:
            return text_of(result)
        answer = result.structured_content
        if self.kind == "products":
            (number,) = {answer["matched_count"], *(float(hit["price"]) for hit in answer["results"])}
        else:
            (number,) = {answer["orders_count"], float(answer["money"][0]["revenue"]) / 100}
        return number

    def folders(self):
        return [path for path in self.home.glob("snapshots/*/*") if path.is_dir()]


@pytest.fixture(params=["products", "orders"])
def editions(request, shop, books, connect):
    return Editions(request.param, shop, books, connect)


def test_an_import_killed_at_each_step_of_publishing(editions):
    editions.load(1)
    running, served, outcomes = editions.server(), 1, set()
    for step in itertools.count(1, rounds(5, soak=1)):
        wanted = served % 2 + 1
        code, _ = editions.load(wanted, killed_at=step)
        served, was = editions.served_by(running), served
        assert served in (was, wanted)
        outcomes.add((code, served == wanted))
        if code == 0:
            break
        if len(editions.folders()) > 1:
            assert editions.served_by(editions.server()) == served
            # Cleared up, so that each step is the same step in every run.
            editions.load(served)
    assert outcomes == {(-9, False), (-9, True), (0, True)}
    assert len(editions.folders()) == 1


def test_a_disk_that_fills_at_any_size(editions):
    editions.load(1)
    running = editions.server()
    for file_bytes in (0, 100, 5000, 30_000):
        code, message = editions.load(300, file_bytes=file_bytes)
        assert code == 1, message
        assert "disk" in message
        assert "not expected" not in message
        assert editions.served_by(running) == 1
        assert len(editions.folders()) == 1


def test_damage_to_any_file_is_an_error_until_the_next_import(editions):
    chance = random.Random(7)
    editions.load(30)
    for path in [p for p in editions.folders()[0].rglob("*") if p.is_file() and p.stat().st_size]:
        running, whole = editions.server(), path.read_bytes()
        assert editions.served_by(running) == 30
        at = chance.randrange(len(whole))
        for damaged in (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], whole[:at]):
            path.write_bytes(damaged)
            os.utime(path, ns=(0, 0))
            for server in (running, editions.server()):
                assert "snapshot cannot be read" in editions.served_by(server), path.name
        path.write_bytes(whole)
    editions.load(2)
    assert editions.served_by(running) == 2


def test_swaps_under_load_over_http(hosting):
    hosting.settings["limits"]["calls_per_minute"] = 0
    revisions = {hosting.shop.publish(mugs(1)).revision: 1}
    server, is_over = hosting.serve(), threading.Event()
    token = server.token()

    def keep_asking():
        answers = []
        while not is_over.is_set():
            answers.append(server.call(token, arguments={"query": "mug"})["structuredContent"])
        return answers

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(keep_asking) for _ in range(4)]
        try:
            for number in range(2, 16):
                revisions[hosting.shop.publish(mugs(number)).revision] = number
        finally:
            is_over.set()
    for asker in askers:
        seen = [revisions[answer["catalog_revision"]] for answer in asker.result()]
        assert seen == sorted(seen)
        assert len(set(seen)) > 2
        for number, answer in zip(seen, asker.result(), strict=True):
            assert {answer["matched_count"], *(float(hit["price"]) for hit in answer["results"])} == {number}
