"""Adding one part's orders to the history, unless one of them would pass for another order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list, quoted
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.comparing import (
    OTHER_PLATFORM_ID,
    Copy,
    adds_to,
    difference,
    goods_of,
    is_better,
    is_same_sale,
)
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.store import History, Holding
from counterhand.ingest.orders.erasure import erase_buyer
from counterhand.ingest.orders.records import ORDER, Part, StoredOrder

# This many of the IDs that two outlets share are enough to tell whether they are one shop.
_ENOUGH_COMPARED = 1000


def renew_live_import(history: History, part: Part, outlet: str, platform: str) -> tuple[Import, int | None]:
    """Put a live shop's new reading in the place of its last, or in a new import if the shop has none in use.

    Also returns the last of the shop's changes that the import has. With None, every order is compared.
    """
    if not (added := next((each for each in history.imports if each.shop == part.shop), None)):
        added = history.add_import(outlet or platform)
        added.files = [part.shop]
        history.add_part(added, part)
        return added, None
    if outlet not in ("", added.outlet):
        raise CounterhandError(
            Notice(
                "shop_is_named",
                "remove_first",
                name=part.shop,
                text=quoted(added.outlet),
                number=str(added.number),
            )
        )
    last, changes = added.parts[-1], history.changes
    part.number, added.parts[-1], added.last_step = last.number, part, history.contents.step
    start, end = last.coverage.as_of, part.coverage.as_of
    changes.earlier_times[part.number] = start
    # A file that was later than the last reading may have had the better copy of an order, until now.
    overtakes_a_file = any(
        not each.shop and start < each.coverage.as_of <= end for _, each in history.parts_of().values()
    )
    is_as_before = (
        replace(last.coverage, as_of=end) == part.coverage and last.visible_days == part.visible_days
    )
    changes.is_everything |= overtakes_a_file or not is_as_before
    if last.bookmark and part.bookmark and last.bookmark.series == part.bookmark.series:
        return added, last.bookmark.change
    return added, None


class PartAdder:
    """Adds orders to a part that `added` already lists. Call `finish` after the last."""

    def __init__(
        self,
        history: History,
        added: Import,
        part: Part,
        name: str,
        zone: tzinfo,
        notes: Notes,
        replaced: Sequence[Import] = (),
    ) -> None:
        """`replaced` are the imports that a reading by `sync` takes the place of."""
        self._replaced_parts = history.parts_of(each.number for each in replaced)
        self._history, self._import, self._part = history, added, part
        self._name, self._zone, self._notes = name, zone, notes
        self._parts = history.parts_of()
        # By outlet: how many of the IDs that it shares with this part were compared, how many of those
        # agreed in time and total, and how many were clearly other orders.
        self._compared: Counter[str] = Counter()
        self._agreed: Counter[str] = Counter()
        self._differed: Counter[str] = Counter()

    def add(self, orders: Sequence[StoredOrder]) -> None:
        """Add orders of a file or database, which have distinct keys."""
        others = {*self._parts, *self._replaced_parts} - {self._part.number}
        known = self._history.holdings_of(others, (each.key for each in orders)) if others else {}
        copies = self._history.store(orders)
        replaced: dict[int, list[Holding]] = {}
        for order, copy in zip(orders, copies, strict=True) if known or self._part.is_addendum else ():
            held = known.get(order.key, [])
            self._compare(order, [each for each in held if each.part in self._parts])
            for holding in held:
                if holding.part in self._replaced_parts or self._is_earlier_reading(holding, copy):
                    replaced.setdefault(copy, []).append(holding)
        self._hold(copies, replaced)
        self._history.changes.add_keys(each.key for each in orders)

    def add_live(self, changes: Sequence[tuple[str, StoredOrder | None]]) -> None:
        """Follow a live shop. Each order comes after its ID there, and is None if the shop has deleted it."""
        history, own_parts = self._history, [part.number for part in self._import.parts]
        earlier = history.holdings_of(own_parts, (remote_id for remote_id, _ in changes), "remote_id")
        self._release(
            [each for remote_id, order in changes if not order for each in earlier.get(remote_id, ())]
        )
        for remote_id, given in changes:
            held = earlier.get(remote_id, [])
            if not given or [(each.record, each.part) for each in held] == [
                (given.record, self._part.number)
            ]:
                continue
            order, others = self._with_own_key(given, remote_id, held)
            self._compare(order, others)
            (copy,) = history.store([order])
            if [(each.copy, each.part) for each in held] != [(copy, self._part.number)]:
                self._hold([copy], {copy: held})
                history.changes.add_keys([order.key])

    def finish(self) -> None:
        added = self._import
        for outlet, compared in self._compared.items():
            # Two stalls with one price list agree on many sales, but not on nine in ten.
            is_same_shop = 2 * self._agreed[outlet] > compared > 10 * self._differed[outlet]
            if is_same_shop and outlet not in added.same_shop_as:
                added.same_shop_as.append(outlet)
                self._history.changes.is_everything = True
                self._notes.about_file(
                    f"{self._name} has the same orders as the outlet {quoted(outlet)}, so the two are "
                    "taken to be one shop, and those orders count once."
                )
        # A reading that `sync` has wholly replaced by a later one is of no more use.
        added.parts = [
            part
            for part in added.parts
            if part is self._part or self._history.select([part.number], "1").fetchone()
        ]

    def _is_earlier_reading(self, holding: Holding, copy: int) -> bool:
        """Whether `sync` read this copy from the same source, and the new copy has all that it has."""
        owner, part = self._parts[holding.part]
        if owner is not self._import or holding.part in self._history.new_parts:
            return False
        return part.is_shops_own or holding.copy == copy

    def _hold(self, copies: Sequence[int], replaced: dict[int, list[Holding]]) -> None:
        """A copy that takes the place of others has been held since the first of them was."""
        by_step = defaultdict(list)
        for copy in copies:
            steps = [each.step for each in replaced[copy]] if copy in replaced else ()
            by_step[min(steps) if steps else self._history.contents.step].append(copy)
        for step, held in by_step.items():
            self._history.hold(self._part.number, held, step)
        # A replaced import keeps its copies, so that it can be brought back.
        self._release([each for held in replaced.values() for each in held if each.part in self._parts])

    def _release(self, holdings: Sequence[Holding]) -> None:
        for part in {each.part for each in holdings}:
            self._history.release(part, [each.copy for each in holdings if each.part == part])
        self._history.changes.add_keys(each.key for each in holdings)

    def _with_own_key(
        self, given: StoredOrder, remote_id: str, held: Iterable[Holding]
    ) -> tuple[StoredOrder, list[Holding]]:
        """Return a live order under its final key, and other imports' copies that have that key."""
        order = given.order()
        order.platform_id = remote_id.rpartition("/")[2]
        if self._history.contents.forgotten.covers(order):
            erase_buyer(order)
        known = self._history.holdings_of(self._parts, [given.key, order.platform_id])
        of_others = {
            key: [h for h in found if self._parts[h.part][0] is not self._import]
            for key, found in known.items()
        }
        key = given.key
        if any(each not in held and each not in of_others[key] for each in known.get(key, ())):
            # Another of the shop's orders has its number.
            order.id = key = f"{key}-{order.platform_id}"
        elif any(
            ORDER.decode(each.record).created_at == order.created_at
            for each in of_others.get(order.platform_id, ())
        ):
            # A shop's database names the order by its ID, where the API gives the number that a plugin made.
            key = order.platform_id
        return StoredOrder.of(order, remote_id)._replace(key=key), of_others.get(key, [])

    def _compare(self, order: StoredOrder, held: Sequence[Holding]) -> None:
        """Raise if the order is not the one that its outlet has under that ID."""
        own, others = [], []
        held = [each for each in held if not self._parts[each.part][1].is_addendum]
        if self._part.is_addendum:
            self._note_if_alone(order, held)
            return
        for holding in () if self._part.sheet else held:
            owner, part = self._parts[holding.part]
            if owner.outlet == self._import.outlet and not part.sheet:
                own.append(holding)
            elif self._compared[owner.outlet] < _ENOUGH_COMPARED and not part.sheet:
                others.append(holding)
        if all(each.record == order.record for each in own):
            own = []
        if not own and not others:
            return
        new = Copy(order.order().place_days(self._zone), self._part, self._import.outlet)
        for other in map(self._copy, others):
            self._compared[other.outlet] += 1
            self._agreed[other.outlet] += (agrees := is_same_sale(new, other, self._zone))
            self._differed[other.outlet] += not agrees and bool(difference(new, other, self._zone))
        earlier = list(map(self._copy, sorted(own, key=lambda each: each.part)))
        reasons = [difference(new, each, self._zone) for each in earlier]
        # An order may be corrected a little at a time, so it need agree with only one of its earlier copies.
        if reasons and (all(reasons) or OTHER_PLATFORM_ID in reasons):
            reason, old = next((reason, old) for reason, old in zip(reasons, earlier, strict=True) if reason)
            raise self._clash_error(new.order.id, reason, self._parts[old.part.number][0])
        if earlier and new.order != earlier[-1].order and not any(each.part.shop for each in (new, *earlier)):
            self._note_doubts(new, earlier[-1])

    def _note_if_alone(self, addendum: StoredOrder, held: Sequence[Holding]) -> None:
        new = Copy(addendum.order(), self._part, self._import.outlet)
        copies = [each for each in map(self._copy, held) if each.outlet == new.outlet]
        if copies and all(each.order.currency != new.order.currency for each in copies):
            kind = "Orders whose payments or payouts are in another currency, and so are left out"
            self._notes.count(kind, quoted(addendum.key))
        elif not any(adds_to(new, each) for each in copies):
            for kind in ["Payments"] * len(new.order.payments) + ["Payouts"] * len(new.order.payouts):
                self._notes.count(f"{kind} without an order, left out", f"order_id {quoted(addendum.key)}")

    def _copy(self, holding: Holding) -> Copy:
        owner, part = self._parts[holding.part]
        return Copy(ORDER.decode(holding.record).place_days(self._zone), part, owner.outlet)

    def _note_doubts(self, new: Copy, old: Copy) -> None:
        has_total, had_total = (copy.order.stated_total is not None for copy in (new, old))
        if has_total != had_total or new.order.is_credit_note != old.order.is_credit_note:
            return
        if not is_better(new, old):
            self._notes.count("Orders of which a newer copy is known, kept as it is", quoted(new.order.id))
        elif not has_total and len(goods_of(new.order)) < len(goods_of(old.order)):
            self._notes.count("Orders whose new copy has fewer lines", quoted(new.order.id), "undo")

    def _clash_error(self, order_id: str, reason: str, earlier: Import) -> CounterhandError:
        values = {"text": quoted(order_id), "name": self._name, "reason": reason}
        if earlier is self._import and not earlier.is_synced:
            return CounterhandError(Notice("clash_among_files", "import_apart", **values))
        values |= {"number": str(earlier.number), "files": comma_list(earlier.files, 3)}
        return CounterhandError(Notice("clash_with_import", "name_outlet", **values))
