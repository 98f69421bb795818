"""Holding a very large source's listings on disk."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import msgpack

from counterhand.ingest.catalog.listing import Listing
from counterhand.ingest.formats.spool import Spool

# A reader packs its listings once it has this many. Below that, the memory is cheaper than the time.
MAX_UNPACKED = 150_000

_LISTING = msgpack.Decoder(Listing)


class PackedListings(Sequence[Listing]):
    """Listings that are read as copies. To change them, make a list. No listing may be a group."""

    def __init__(self, listings: Iterable[Listing]) -> None:
        self._spool = Spool()
        self._packed = [self._spool.add(msgpack.encode(listing)) for listing in listings]

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[Listing]:
        return map(_LISTING.decode, map(self._spool.get, self._packed))

    def __getitem__(self, at: Any) -> Any:
        return _LISTING.decode(self._spool.get(self._packed[at]))
