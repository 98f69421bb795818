"""What shoppers wanted and could not buy: products that are sold out, and sizes that are not offered."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import BaseModel

from counterhand.core.errors import RequestError
from counterhand.owner.report.audit_log import LoggedCall, grouped
from counterhand.owner.report.empty_searches import SEARCH_TOOLS, asked_size
from counterhand.shoppers.alerts.demand import Demand
from counterhand.snapshots.catalog.model import is_sold_out
from counterhand.snapshots.catalog.reader import CatalogReader, FoundProduct
from counterhand.snapshots.catalog.sizes import pick_variants, size_key

_ALERT_TOOL = "create_back_in_stock_alert"


class SoldOut(BaseModel):
    sku: str
    name: str
    # Shoppers with a confirmed or an unconfirmed alert, including those made before the report's period.
    waiting: int
    unconfirmed: int
    searches: int
    # Looks at its details or availability.
    checks: int
    # Whatever became of them.
    alert_requests: int
    callers: int
    # For a whole product, the variants that were asked for, the most wanted first.
    variants: list[str]


class MissingSize(BaseModel):
    sku: str
    name: str
    size: str
    times: int
    callers: int


@dataclass
class _Interest:
    calls: list[LoggedCall] = field(default_factory=list)
    alerts: list[Demand] = field(default_factory=list)
    variants: Counter[str] = field(default_factory=Counter)


def sold_out(calls: Iterable[LoggedCall], demand: Iterable[Demand], catalog: CatalogReader) -> list[SoldOut]:
    """Return what is still sold out, the most wanted first.

    Where shoppers asked for a product as a whole, its row includes those who asked for one variant.
    """
    interest: defaultdict[str, _Interest] = defaultdict(_Interest)
    for call in calls:
        for reference in call.sold_out:
            interest[reference].calls.append(call)
    for alerts in demand:
        interest[alerts.sku].alerts.append(alerts)
    items = {
        sku: found
        for sku in interest
        if (found := _find(catalog, sku)) and is_sold_out(found.variants_in(None))
    }
    for sku, found in list(items.items()):
        whole = found.product.reference
        if found.variant and sku != whole and whole in items:
            part = interest[sku]
            interest[whole].calls += part.calls
            interest[whole].alerts += part.alerts
            interest[whole].variants[found.variant.title] = len(part.calls) + len(part.alerts)
            del items[sku]
    return sorted((_row(sku, found, interest[sku]) for sku, found in items.items()), key=_most_wanted_first)


def missing_sizes(calls: Iterable[LoggedCall], catalog: CatalogReader) -> list[MissingSize]:
    """Return the sizes that products were asked for in and still do not have."""
    rows = []
    asked = (call for call in calls if call.lacks_size and asked_size(call))
    for (sku, _), group in grouped(asked, lambda c: (str(c.lacks_size), size_key(asked_size(c)))).items():
        size = asked_size(group[-1])
        if (found := _find(catalog, sku)) and not pick_variants(found.product.variants, size):
            callers, name = len({call.caller for call in group}), found.product.name
            rows.append(MissingSize(sku=sku, name=name, size=size, times=len(group), callers=callers))
    return sorted(rows, key=lambda each: (-each.callers, -each.times, each.sku, each.size))


def _row(sku: str, found: FoundProduct, interest: _Interest) -> SoldOut:
    # One call may name several of a product's variants.
    calls = list({id(call): call for call in interest.calls}.values())
    searches = sum(call.tool in SEARCH_TOOLS for call in calls)
    alert_requests = sum(call.tool == _ALERT_TOOL for call in calls)
    variants = found.variants_in(None)
    return SoldOut(
        sku=sku,
        name=found.product.full_name(variants[0]) if len(variants) == 1 else found.product.name,
        waiting=sum(each.waiting for each in interest.alerts),
        unconfirmed=sum(each.unconfirmed for each in interest.alerts),
        searches=searches,
        checks=len(calls) - searches - alert_requests,
        alert_requests=alert_requests,
        callers=len({call.caller for call in calls}),
        variants=[title for title, _ in interest.variants.most_common()],
    )


def _most_wanted_first(row: SoldOut) -> tuple[int, int, str]:
    """People count before calls, so that one assistant in a loop cannot top the list."""
    people = row.callers + row.waiting + row.unconfirmed
    return -people, -(row.searches + row.checks + row.alert_requests), row.sku


def _find(catalog: CatalogReader, reference: str) -> FoundProduct | None:
    with suppress(RequestError):
        return catalog.find(reference)
    return None
