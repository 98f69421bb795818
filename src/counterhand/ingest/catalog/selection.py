"""Choosing which listings are published, and parting each into its text and its offers."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct, json

from counterhand.core.text import quoted
from counterhand.ingest.catalog.listing import UNREADABLE, Listing
from counterhand.ingest.catalog.offers import offer_of
from counterhand.ingest.catalog.product_text import PRODUCT_TEXT, ProductText, VariantText
from counterhand.ingest.catalog.tags import public_tags
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.spool import Spool
from counterhand.snapshots.catalog.model import StockStatus

DIGEST_BYTES = 16


class Selected(Struct, gc=False):
    """A listing that is published."""

    text_in_spool: int
    # As the snapshot stores them.
    offers: bytes
    # For a group, the indexes of its members among the listings.
    members: tuple[int, ...]


class Selection:
    """What becomes of each listing, in the source's order."""

    def __init__(
        self, currency: str, low_stock_threshold: int, private_tags: tuple[str, ...], scratch: Path
    ) -> None:
        self.currency, self._low_stock_threshold = currency, low_stock_threshold
        self._private_tags = private_tags
        self._texts = Spool(scratch)
        # None for a listing that is hidden.
        self.listings: list[Selected | None] = []
        # A digest of each listing's text, or of why it is hidden, and each listing's `place`.
        self.digests = bytearray()
        self.places: list[int] = []
        self.hidden: Counter[str] = Counter()
        self.statuses: Counter[StockStatus] = Counter()

    def close(self) -> None:
        self._texts.close()

    @property
    def count(self) -> int:
        return len(self.listings) - self.hidden.total()

    def add_all(self, listings: Collection[Listing], context: ImportContext) -> None:
        indexes: dict[int, int] = {}
        for done, listing in enumerate(listings, 1):
            context.progress("Checking", done, len(listings))
            context.notes.file_name = listing.file_name
            if listing.members and not indexes:
                indexes = {id(each): at for at, each in enumerate(listings)}
            # A member that a later file replaced is no longer among the listings.
            self._add(listing, [indexes.get(id(member), -1) for member in listing.members], context)

    def text(self, selected: Selected) -> bytes:
        return self._texts.get(selected.text_in_spool)

    def texts(self) -> Iterator[tuple[int, ProductText]]:
        """Yield each published listing's index and text."""
        return ((at, PRODUCT_TEXT.decode(self.text(each))) for at, each in enumerate(self.listings) if each)

    def published_members(self, group: Selected) -> dict[int, Selected]:
        return {at: member for at in group.members if at >= 0 and (member := self.listings[at])}

    def offers(self, selected: Selected) -> bytes:
        """A group's offers are its members'."""
        if not selected.members:
            return selected.offers
        members = self.published_members(selected).values()
        return json.encode([offer for member in members for offer in json.decode(member.offers)])

    def _add(self, listing: Listing, members: list[int], context: ImportContext) -> None:
        reason, offers, variants = listing.hidden_because, [], []
        if not reason and not plain_line(listing.name):
            message = "hidden, because the product has no name"
            context.notes.about_row(listing.place, message, quoted(listing.handle))
            reason = "no name"
        for listed in () if reason else listing.variants:
            if offer := offer_of(listed, self.currency, self._low_stock_threshold, context.notes):
                offers.append(offer)
                variants.append(VariantText.of(listed, offer))
                # A group's variants are counted under its members.
                if not members:
                    self.statuses[offer.status] += 1
        if reason or not (variants or members):
            self.hidden[reason := reason or UNREADABLE] += 1
            text = reason.encode()
            self.listings.append(None)
        else:
            own = ProductText.of(listing, variants, members)
            own.keywords = public_tags(own.keywords, self._private_tags)
            text = own.packed()
            self.listings.append(Selected(self._texts.add(text), json.encode(offers), tuple(members)))
        self.digests += hashlib.sha256(text).digest()[:DIGEST_BYTES]
        self.places.append(listing.place)
