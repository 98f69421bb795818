"""Mappings: TOML files whose queries give any database the reference schema's shape."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from counterhand.core.errors import CounterhandError
from counterhand.core.money import currency_code
from counterhand.core.notation import DecimalMark
from counterhand.core.text import comma_list, quoted
from counterhand.ingest.formats.files import open_source
from counterhand.ingest.formats.reference_schema import COLUMNS
from counterhand.settings.fields import OutletName
from counterhand.settings.shop import zone_name

_PLATFORMS_FOLDER = Path(__file__).parents[1]
_MAX_BYTES = 1_000_000
# Two queries that add to the orders, and whose failure stops nothing.
BUYERS, CONTACTS = "buyers", "contacts"


class SchemaMapping(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True)

    # The outlet of its orders, unless the owner names one.
    outlet: OutletName = ""
    currency: str = ""
    # The time zone of times that have no offset.
    timezone: str = ""
    records_refunds: bool = False
    decimal: DecimalMark | None = None
    # Replaces {prefix} in the queries.
    table_prefix: str = Field("", pattern=r"^[\w.]*$")
    # If one of these queries returns a row, that import stops with the row as its error message.
    refuse_orders_if: str = ""
    refuse_products_if: str = ""
    queries: dict[str, str]

    def query(self, table: str) -> str:
        return self.prefixed(self.queries.get(table, ""))

    def prefixed(self, query: str) -> str:
        return query.replace("{prefix}", self.table_prefix).rstrip("; \t\r\n")

    @field_validator("currency")
    @classmethod
    def _is_a_currency(cls, value: str) -> str:
        return value and currency_code(value)

    @field_validator("timezone")
    @classmethod
    def _is_a_time_zone(cls, value: str) -> str:
        return value and zone_name(value)

    @field_validator("queries")
    @classmethod
    def _are_of_known_tables(cls, queries: dict[str, str]) -> dict[str, str]:
        for name in queries:
            if name in cls.model_fields:
                raise ValueError(f"{name} must stand above the [queries] line")
            if name not in (*COLUMNS, BUYERS, CONTACTS, "customers"):
                raise ValueError(f"there is no query named {quoted(name)}. They are: {comma_list(COLUMNS)}")
        return {name: query for name, query in queries.items() if name != "customers"}


def builtin_mapping_names() -> list[str]:
    return sorted(path.parent.name for path in _PLATFORMS_FOLDER.glob("*/mapping.toml"))


def builtin_mapping_path(name: str) -> Path:
    if name.lower() not in builtin_mapping_names():
        raise CounterhandError(
            f"{name} is neither a file nor a mapping that comes with Counterhand: "
            f"{comma_list(builtin_mapping_names())}."
        )
    return _PLATFORMS_FOLDER / name.lower() / "mapping.toml"


def load_mapping(given: str | Path) -> SchemaMapping:
    """`given` is a file, or the name of a mapping that comes with Counterhand."""
    path = Path(given) if Path(given).is_file() else builtin_mapping_path(str(given))
    try:
        return SchemaMapping.model_validate(
            _lowered(tomllib.loads(open_source(path, None, _MAX_BYTES).text()))
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CounterhandError(f"{path.name} is not valid TOML: {error}.") from None
    except ValidationError as error:
        problem = error.errors()[-1]
        reason = {
            "extra_forbidden": "a mapping has no such key. "
            f"Its keys are: {comma_list(SchemaMapping.model_fields)}",
            "missing": "a mapping needs a [queries] section",
        }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        raise CounterhandError(f"{path.name}, {'.'.join(map(str, problem['loc']))}: {reason}.") from None


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): _lowered(v) if isinstance(v, dict) else v for key, v in table.items()}
