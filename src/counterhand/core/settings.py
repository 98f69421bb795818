"""Settings: `counterhand.toml` in the home, overridden by `COUNTERHAND_SECTION__KEY` variables."""

import json
import logging
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from counterhand.core.errors import CounterhandError
from counterhand.core.text import web_url

FILE_NAME = "counterhand.toml"

logger = logging.getLogger(__name__)


def zone_name(written: str) -> str:
    try:
        return ZoneInfo(written or "UTC").key
    except (KeyError, ValueError, OSError):
        for name in available_timezones():
            if name.casefold() == written.casefold():
                return name
        raise ValueError("write a time zone's name, such as Europe/Paris") from None


class Section(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, frozen=True)


class Shop(Section):
    name: str = Field("", description="The name assistants call the shop.", examples=["NorthPeak"])
    url: str = Field(
        "",
        description="The shop's address. Shopify and WooCommerce exports need it for product links.",
        examples=["https://shop.example"],
    )
    country: str = Field(
        "", description="The shop's country, as two letters. Local phone numbers follow it.", examples=["US"]
    )
    currency: str = Field("", description="The currency of files that do not state one.", examples=["USD"])
    timezone: str = Field("UTC", description="Where the shop's days begin, such as Europe/Paris.")
    language: str = Field("en", description="The catalog's language, as a code. Search stems words in it.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, value: str) -> str:
        if value and not web_url(value):
            raise ValueError("write a whole address, such as https://shop.example")
        return value.rstrip("/")

    @field_validator("country")
    @classmethod
    def _is_a_country_code(cls, value: str) -> str:
        if value and not re.fullmatch("[A-Za-z]{2}", value):
            raise ValueError("write a two-letter code, such as US")
        return value.upper()

    @field_validator("currency")
    @classmethod
    def _is_a_currency_code(cls, value: str) -> str:
        if value and not re.fullmatch("[A-Za-z]{3}", value):
            raise ValueError("write a three-letter code, such as USD")
        return value.upper()

    @field_validator("timezone")
    @classmethod
    def _is_a_time_zone(cls, value: str) -> str:
        return zone_name(value)

    @field_validator("language")
    @classmethod
    def _is_a_language_code(cls, value: str) -> str:
        match = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", value.lower() or "en")
        if not match:
            raise ValueError("write a language code, such as en or fr")
        return match[1]


class Catalog(Section):
    low_stock_threshold: int = Field(
        3, ge=0, description="With this many left or fewer, an item is low_stock. Applied at import."
    )


class Orders(Section):
    stuck_after_days: int = Field(
        5, ge=1, le=365, description="A parcel with no update for this long is stuck. Applied at import."
    )
    keep_comments: bool = Field(
        True, description="false drops customers' comments, which can hold names. Applied at import."
    )


class Limits(Section):
    calls_per_minute: int = Field(
        600, ge=0, description="Calls one caller may make to a server. 0 turns the limit off."
    )
    writes_per_minute: int = Field(
        20, ge=0, description="Calls one caller may make to tools that are not read-only. 0 turns it off."
    )


class Audit(Section):
    max_megabytes: float = Field(
        50, gt=0, allow_inf_nan=False, description="The audit log's size. The oldest records make room."
    )


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COUNTERHAND_", env_nested_delimiter="__", extra="ignore")

    shop: Shop = Shop()
    catalog: Catalog = Catalog()
    orders: Orders = Orders()
    limits: Limits = Limits()
    audit: Audit = Audit()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def every_setting() -> Iterator[tuple[str, str, FieldInfo]]:
    for section, holder in Settings.model_fields.items():
        for key, field in type(holder.default).model_fields.items():
            yield section, key, field


def load_settings(home: Path) -> Settings:
    path = home / FILE_NAME
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        return Settings(**_known(written, path))
    except UnicodeDecodeError:
        raise CounterhandError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CounterhandError(f"{path} is not valid TOML: {error}.") from None
    except SettingsError as error:
        raise CounterhandError(f"A COUNTERHAND_ variable cannot be read: {error}.") from None
    except ValidationError as error:
        raise CounterhandError(f"{_first_problem(error)} Check {path} and COUNTERHAND_ variables.") from None


def write_settings(home: Path, shop: Mapping[str, str], *, overwrite: bool = False) -> Path:
    """Write a settings file with the given shop values and every other setting as a comment."""
    path = home / FILE_NAME
    if path.exists() and not overwrite:
        raise CounterhandError(f"{path} exists already. Edit it, or pass --force to start it anew.")
    try:
        given = Shop.model_validate(shop).model_dump(include=set(shop))
    except ValidationError as error:
        raise CounterhandError(_first_problem(error, "shop")) from None
    lines = ["# Counterhand's settings. A variable such as COUNTERHAND_SHOP__CURRENCY overrides its line."]
    for section, key, field in every_setting():
        if f"[{section}]" not in lines:
            lines += ["", f"[{section}]"]
        is_given = section == "shop" and key in given
        value = given[key] if is_given else field.examples[0] if field.examples else field.default
        literal = json.dumps(value, ensure_ascii=False).replace("\x7f", "")
        lines += [f"# {field.description}", f"{'' if is_given else '# '}{key} = {literal}"]
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def _known(written: Mapping[str, Any], path: Path) -> dict[str, Any]:
    names = {(section, key) for section, key, _ in every_setting()}
    known: dict[str, dict[str, Any]] = {}
    for section, values in written.items():
        if not isinstance(values, dict):
            logger.warning("%s: %s is ignored, because it stands under no [section].", path, section)
            continue
        for key, value in values.items():
            if (section.lower(), key.lower()) in names:
                known.setdefault(section.lower(), {})[key.lower()] = value
            else:
                logger.warning("%s: %s.%s is not a setting and is ignored.", path, section, key)
    return known


def _first_problem(error: ValidationError, *section: str) -> str:
    problem = error.errors()[0]
    name = ".".join(map(str, (*section, *problem["loc"])))
    return (
        f"The setting {name} cannot be {problem['input']!r}: {problem['msg'].removeprefix('Value error, ')}."
    )
