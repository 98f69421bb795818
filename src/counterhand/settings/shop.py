"""The settings of the shop, its imports and the gate."""

import json
import re
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from counterhand.core.periods import WEEKDAYS, Weekday
from counterhand.core.text import quoted, web_url
from counterhand.settings.fields import MailAddress, NameList, NameTable, Section

AUTO_MEANING_PRODUCTS = 20_000
DEFAULT_MEANING_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_SYNONYM_GROUPS = 5000


def zone_name(written: str) -> str:
    try:
        return ZoneInfo(written or "UTC").key
    except (KeyError, ValueError, OSError):
        for name in available_timezones():
            if name.casefold() == written.casefold():
                return name
        raise ValueError("write a time zone's name, such as Europe/Paris") from None


class ShopSettings(Section):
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
    week_starts: Annotated[Weekday, BeforeValidator(lambda day: str(day).strip().lower())] = Field(
        "monday", description="The first day of a week, in reports."
    )
    language: str = Field("en", description="The catalog's language, as a code. Search stems words in it.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def first_weekday(self) -> int:
        return WEEKDAYS.index(self.week_starts)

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


class CatalogSettings(Section):
    low_stock_threshold: int = Field(
        3, ge=0, description="With this many left or fewer, an item is low_stock. Applied at import."
    )
    stale_after_hours: float = Field(
        24, ge=0, allow_inf_nan=False, description="Results warn of data older than this. 0 turns it off."
    )
    online_locations: NameList = Field(
        (), description="The locations of Shopify's inventory export that sell online. With none, all count."
    )
    private_tags: NameList = Field(
        (),
        description="Tags that no search finds a product by. * stands for any text. Applied at import.",
        examples=[["dropship", "supplier:*"]],
    )
    search_by_meaning: bool | Literal["auto"] = Field(
        "auto",
        description=f"Find products by meaning too: true, false, or auto for up to {AUTO_MEANING_PRODUCTS:,} "
        "products in English. Turning it on takes an import.",
    )
    meaning_model: str = Field(
        DEFAULT_MEANING_MODEL,
        min_length=1,
        description="An ONNX sentence model: its name on Hugging Face, or its folder. Applied at import.",
    )
    synonyms: Annotated[tuple[tuple[str, ...], ...], NoDecode] = Field(
        (),
        description="Words or phrases that find each other in search.",
        examples=[["sweater = jumper = pullover", "t-shirt = tee"]],
    )

    @field_validator("synonyms", mode="before")
    @classmethod
    def _are_groups(cls, value: object) -> object:
        """Each group is `a = b`, `a, b` or a list. A variable holds `a = b; c = d`, or JSON."""
        if isinstance(value, str):
            is_json = value.lstrip().startswith("[")
            value = json.loads(value) if is_json else re.split("[;,]" if "=" in value else ";", value)
        if not isinstance(value, list | tuple) or len(value) > MAX_SYNONYM_GROUPS:
            raise ValueError(f'write up to {MAX_SYNONYM_GROUPS:,} groups in a list, as ["sweater = jumper"]')
        return [_synonym_group(group) for group in value if group != "" and not str(group).isspace()]


def _synonym_group(written: object) -> list[str]:
    if isinstance(written, str) and ">" in written:
        raise ValueError(f"{quoted(written)} has an arrow, but synonyms work both ways. Join them with =")
    given = re.split("[=,，、]", written) if isinstance(written, str) else written
    group = (
        [str(text).strip() for text in given if str(text).strip()] if isinstance(given, list | tuple) else []
    )
    if not 2 <= len(group) <= 20 or max(map(len, group)) > 100:
        raise ValueError(f'{quoted(written)} is not a group of 2 to 20 short phrases, as "sweater = jumper"')
    return group


class OrdersSettings(Section):
    stuck_after_days: int = Field(
        5, ge=1, le=365, description="A parcel with no update for this long is stuck. Applied at import."
    )
    keep_comments: bool = Field(
        True, description="false drops comments, notes and all other typed text. Applied at import."
    )
    stale_after_hours: float = Field(
        24, ge=0, allow_inf_nan=False, description="Results warn of data older than this. 0 turns it off."
    )
    channel_names: NameTable = Field(
        {},
        description="Your name for each of the source's channels.",
        examples=[{"5550123": "Subscriptions"}],
    )
    same_products: NameTable = Field(
        {},
        description="For a name or SKU at one outlet, the name or SKU of the product that it is.",
        examples=[{"Speckled Mug | handmade stoneware": "Speckled Mug"}],
    )


class OwnerSettings(Section):
    email: MailAddress = Field(
        "", description="Where the weekly digest goes. With none, none is sent.", examples=["me@shop.example"]
    )


class LimitsSettings(Section):
    calls_per_minute: int = Field(
        600, ge=0, description="Calls one caller may make to a server. 0 turns the limit off."
    )
    writes_per_minute: int = Field(
        20, ge=0, description="Calls one caller may make to tools that are not read-only. 0 turns it off."
    )
    redis_url: SecretStr = Field(
        SecretStr(""),
        description="Where HTTP replicas count calls together. Without it, each process counts alone.",
        examples=["redis://localhost:6379/0"],
    )


class AuditSettings(Section):
    max_megabytes: float = Field(
        50, gt=0, allow_inf_nan=False, description="The audit log's size. The oldest records make room."
    )
    caller: str = Field(
        "local", pattern=r"^[\w.-]{1,40}$", description="What the log calls the caller of a server on stdio."
    )
