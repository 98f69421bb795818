"""Mixed calls over HTTP while imports replace the catalog. `make soak` makes 1,000,000."""

import sys

import pytest

from benchmarks.exports import made_up
from benchmarks.load import under_load
from counterhand.snapshots.catalog.glossary import kinds_of_goods
from tests.driving import IS_SOAK, rounds
from tests.faults.driving import importing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's accounts of a process")


@pytest.mark.parametrize("server", range(rounds(1, soak=2)))
def test_no_call_fails_and_nothing_grows(shop, server, record_property):
    def publish(export):
        assert importing(shop.home, "products", export) == (0, "")

    titles = {kind.names[0]: kind.names[0] for kind in kinds_of_goods()}
    goods = list(made_up(titles, rounds(50, soak=500)))
    swaps, samples = under_load(shop.home, goods, rounds(400, soak=500_000), publish, rounds(0.1, soak=3))
    record_property("swaps and samples", (swaps, samples))
    assert swaps >= rounds(1, soak=100)
    if IS_SOAK:
        # The first quarter fills the caches, and a swap has two snapshots open for a moment.
        for figure in zip(*samples, strict=True):
            assert min(figure[-5:]) <= 1.1 * max(figure[5:10])
