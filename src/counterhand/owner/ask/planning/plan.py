"""A plan: what a model says that a question asks for, and the JSON schema that holds it to that."""

from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from counterhand.snapshots.orders.model import Cause

Figure = Literal[
    "revenue",
    "sales",
    "gross_sales",
    "total_sales",
    "profit",
    "gross_profit",
    "margin",
    "units",
    "average_order",
    "discounts",
    "refunds",
    "returns",
    "tax",
    "shipping",
    "tips",
    "returning_customers",
]
StockList = Literal["reorder", "slow", "sold_out", "stock_value"]
Refusal = Literal["change", "personal", "no_data", "unclear", "no_such_day", "exception"]
Want = Literal[
    Figure, "orders", "problems", "order", "items", "events", "stock", "price", StockList, Refusal, "same"
]
Status = Literal["unpaid", "unshipped", "shipped", "delivered", "cancelled", "refunded"]
By = Literal[
    "day",
    "week",
    "month",
    "weekday",
    "hour",
    "product",
    "variant",
    "category",
    "country",
    "channel",
    "promo_code",
    "customer_type",
    "carrier",
    "status",
]
Sort = Literal["best", "worst", "newest", "oldest"]
# By field: its only values, or None for any. "" among them lets a model say that the field does not apply.
Choices = dict[str, list[Any] | None]

FIGURES: tuple[str, ...] = get_args(Figure)
REFUSALS: tuple[str, ...] = get_args(Refusal)
MOST_ROWS = 50
MOST_CHARACTERS = 80


class Plan(BaseModel):
    """A server that holds a model to the schema also holds it to this order of fields."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_max_length=MOST_CHARACTERS)

    language: str = "en"
    product: str | None = None
    # `product` in English, for a shop whose own words are.
    in_english: str | None = None
    want: Want
    order: str | None = None
    problem: Cause | None = None
    status: Status | None = None
    text: str | None = None
    text_in_english: str | None = None
    country: str | None = None
    channel: str | None = None
    promo_code: str | None = None
    by: By | None = None
    sort: Sort | None = None
    limit: int | None = Field(None, ge=1)
    when: str | None = None
    compare: Literal["previous_period", "previous_year"] | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _blank_is_absent(cls, value: object) -> object:
        return (value.strip() or None) if isinstance(value, str) else value

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


def plan_schema(choices: Choices, optional: set[str]) -> dict[str, Any]:
    """It has only the fields in `choices`. Where they are listed, those are a field's only values."""
    properties = {}
    for name, field in Plan.model_json_schema()["properties"].items():
        if name in choices:
            kind = field.get("anyOf", [field])[0]
            plain = {key: kind[key] for key in ("type", "enum", "maxLength") if key in kind}
            properties[name] = {"type": kind["type"], "enum": choices[name]} if choices[name] else plain
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }
