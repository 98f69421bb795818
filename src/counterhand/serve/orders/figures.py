"""A figure as a field of a result: its type, its value, and its change."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from sqlite3 import Row
from typing import Any

from pydantic import Field

from counterhand.snapshots.orders.metrics.definitions import Figure
from counterhand.snapshots.orders.reader import OrdersReader

_TYPES: dict[str, Any] = {
    "money": str,
    "count": int,
    "quantity": int | float,
    "percent": float,
    "duration": float,
}


def field_of(figure: Figure, *, only_if_given: bool = False) -> tuple[Any, Any]:
    """Return its type and its field, for `create_model`."""
    kind = _TYPES[figure.unit] | None if figure.can_be_unknown else _TYPES[figure.unit]
    return kind, omitted_unless_given(figure.description) if only_if_given else Field(
        description=figure.description
    )


def omitted_unless_given(description: str) -> Any:
    """Declare a field whose null means "not known", and whose absence means "not asked for"."""
    return Field(default_factory=lambda: ..., description=description, exclude_if=lambda value: value is ...)


def values_of(
    reader: OrdersReader, figures: Iterable[Figure], row: Row | Mapping[str, Any], currency: str
) -> dict[str, Any]:
    return {each.name: shown(reader, each, row[each.name], currency) for each in figures}


def shown(reader: OrdersReader, figure: Figure, value: Any, currency: str) -> Any:
    if figure.unit in ("percent", "duration", "other") or (value is None and figure.can_be_unknown):
        return value
    return reader.amount(int(value or 0), currency) if figure.unit == "money" else as_count(value or 0)


def as_count(quantity: float) -> int | float:
    rounded = round(float(quantity), 3)
    return int(rounded) if rounded.is_integer() else rounded


def change_percent(now: object, before: object) -> float | None:
    """None where either is not known, or it was 0 before."""
    if now is None or before is None or not (base := Decimal(str(before))):
        return None
    return float((100 * (Decimal(str(now)) - base) / abs(base)).quantize(Decimal("0.1"), ROUND_HALF_UP))
