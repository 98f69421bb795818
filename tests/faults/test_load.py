"""Mixed calls over HTTP while imports replace the catalog. `make soak` makes 1,000,000."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.exports import made_up
from benchmarks.load import under_load
from counterhand.snapshots.catalog.glossary import kinds_of_goods
from tests.driving import IS_SOAK, rounds
from tests.faults.driving import importing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's accounts of a process")


def test_no_call_fails_and_nothing_grows(tmp_path, record_property):
    titles = {kind.names[0]: kind.names[0] for kind in kinds_of_goods()}
    goods, calls = list(made_up(titles, rounds(50, soak=500))), rounds(400, soak=500_000)

    def load(server):
        (folder := tmp_path / str(server)).mkdir()

        def publish(export):
            assert importing(folder / "home", "products", export) == (0, "")

        return under_load(folder / "home", goods, calls, publish, rounds(0.1, soak=3))

    # Two servers at once halve the time. As two tests, they could be queued on one worker.
    with ThreadPoolExecutor() as pool:
        loads = list(pool.map(load, range(rounds(1, soak=2))))
    record_property("swaps and samples", repr(loads))
    for swaps, samples, audited in loads:
        assert audited.total() == calls
        assert len(audited) >= rounds(1, soak=4)
        assert swaps >= rounds(1, soak=100)
        # The first quarter fills the caches, and a swap has two snapshots open for a moment.
        for figure in zip(*samples, strict=True) if IS_SOAK else ():
            assert min(figure[-5:]) <= 1.1 * max(figure[5:10])
