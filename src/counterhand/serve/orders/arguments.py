"""Argument types that the orders server's tools share."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from counterhand.core.periods import Period
from counterhand.snapshots.orders.metrics.definitions import ITEM_DIMENSIONS, PERIODS


def _as_choice(value: object) -> object:
    """Normalise an enum value, because models write `Last week` and `canceled`."""
    return (
        value.lower().replace(" ", "_").replace("canceled", "cancelled") if isinstance(value, str) else value
    )


def with_default_aliases(default: str, *aliases: str) -> BeforeValidator:
    """Small models fill in every argument, so each enum has an explicit default, and aliases for it."""
    return BeforeValidator(lambda value: default if _as_choice(value) in aliases else _as_choice(value))


def one_of(names: Iterable[str]) -> GetPydanticSchema:
    """Like `Literal`, for names that come from the definitions of figures and dimensions."""
    choices: list[object] = list(names)
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(choices))


def up_to(rows: int) -> Any:
    return Field(ge=1, le=rows, description="Rows to return.")


CHOICE = BeforeValidator(_as_choice)

OrderId = Annotated[str, Field(max_length=120, description="Such as 1042.")]
PeriodName = Annotated[
    Literal["all_time", Period],
    with_default_aliases("all_time", "all"),
    Field(description="all_time unless the question names another."),
]
Grouping = Annotated[
    str,
    one_of(["none", *PERIODS, *ITEM_DIMENSIONS, "carrier"]),
    # Every summary already counts by status and by signal, so these mean no grouping.
    with_default_aliases("none", "status", "order_status", "signal"),
    Field(description="none unless the question compares these."),
]
Since = Annotated[str | None, Field(description="First day, YYYY-MM-DD, or a UTC time.")]
Until = Annotated[str | None, Field(description="Last day, or a UTC time (exclusive).")]
Limit = Annotated[int, up_to(50)]
Cursor = Annotated[str | None, Field(description="The last `next_cursor`.")]
PromoCode = Annotated[str | None, Field(max_length=200, description="Only this discount code.")]
Outlet = Annotated[str | None, Field(max_length=255, description="Such as etsy.")]
YesOrNo = Annotated[bool | None, Field(description="Leave out for all orders.")]
Total = Annotated[float | None, Field(allow_inf_nan=False, description="Inclusive.")]
