"""Turning all that the history holds under one key into orders: one for each shop that has that key."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo

from counterhand.ingest.history.comparing import Copy, adds_to, difference
from counterhand.ingest.history.imports import Import
from counterhand.ingest.history.merging import Merged, all_from, merged
from counterhand.ingest.history.sheets import is_replaced, later_versions
from counterhand.ingest.history.store import Held, History
from counterhand.ingest.orders.records import ORDER


class Resolver:
    """Makes orders of their copies. It holds no connection, so it can be sent to another process."""

    def __init__(self, history: History, zone: tzinfo) -> None:
        parts, self.zone = history.parts_of(), zone
        self.parts = {number: part for number, (_, part) in parts.items()}
        self._outlets = {number: owner.outlet for number, (owner, _) in parts.items()}
        self._later_versions = later_versions(parts)
        self._plain_parts = {n for n, part in self.parts.items() if not part.sheet and not part.is_addendum}
        self._shops = _shops_of_outlets(history.imports)

    def orders(self, held: Sequence[Held]) -> list[Merged]:
        if len(held) == 1 and held[0][1] in self._plain_parts:
            ((record, part, step),) = held
            return [
                Merged(ORDER.decode(record).place_days(self.zone), all_from(part), self._outlets[part], step)
            ]
        copies = [
            Copy(ORDER.decode(record), self.parts[part], self._outlets[part], step)
            for record, part, step in sorted(held, key=lambda each: each[1])
        ]
        rows = self._standing_rows([copy for copy in copies if copy.part.sheet])
        for copy in copies:
            copy.order.place_days(self.zone)
        addenda = [copy for copy in copies if copy.part.is_addendum]
        return rows + [
            merged(order, [each for each in addenda if any(adds_to(each, copy) for copy in order)])
            for order in self._by_order(copy for copy in copies if copy.part.number in self._plain_parts)
        ]

    def _standing_rows(self, copies: Sequence[Copy]) -> list[Merged]:
        """Two sheets with no IDs may share a row. Each is an order, unless a later version replaced it."""
        rows: list[Merged] = []
        for copy in copies:
            if copy.part.sheet and not is_replaced(
                copy.order, copy.part.sheet, self._later_versions[copy.part.number]
            ):
                copy.order.id += f"-{len(rows) + 1}" if rows else ""
                first_step = min(each.step for each in copies if each.outlet == copy.outlet)
                rows.append(merged([copy._replace(step=first_step)]))
        return rows

    def _by_order(self, copies: Iterable[Copy]) -> list[list[Copy]]:
        orders: list[list[Copy]] = []
        for copy in copies:
            of_outlet = (order for order in orders if any(each.outlet == copy.outlet for each in order))
            of_shop = (
                order
                for order in orders
                if copy.outlet in self._shops[order[0].outlet] and not difference(copy, order[0], self.zone)
            )
            if order := next(of_outlet, None) or next(of_shop, None):
                order.append(copy)
            else:
                orders.append([copy])
        return orders


def _shops_of_outlets(imports: Sequence[Import]) -> dict[str, frozenset[str]]:
    """Return, for each outlet, all the outlets that are one shop with it."""
    shops: dict[str, frozenset[str]] = {}
    for each in imports:
        shop = frozenset[str]().union(
            *(shops.get(name, {name}) for name in (each.outlet, *each.same_shop_as))
        )
        shops |= dict.fromkeys(shop, shop)
    return shops
