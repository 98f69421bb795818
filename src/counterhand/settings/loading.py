"""Settings: `counterhand.toml` in the home, overridden by `COUNTERHAND_SECTION__KEY` variables."""

import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from counterhand.core.errors import CounterhandError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.settings.fields import is_secret
from counterhand.settings.hosting import (
    AlertsSettings,
    AuthSettings,
    HttpSettings,
    MailSettings,
    ShoppersSettings,
    UcpSettings,
    WebhookSettings,
)
from counterhand.settings.live_shops import ShopifySettings, WooCommerceSettings
from counterhand.settings.maintenance import ReportSettings, SourcesSettings, SyncSettings
from counterhand.settings.model import ModelSettings
from counterhand.settings.shop import (
    AuditSettings,
    CatalogSettings,
    LimitsSettings,
    OrdersSettings,
    OwnerSettings,
    ShopSettings,
)

FILE_NAME = "counterhand.toml"

logger = logging.getLogger(__name__)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COUNTERHAND_", env_nested_delimiter="__", extra="ignore")

    shop: ShopSettings = ShopSettings()
    catalog: CatalogSettings = CatalogSettings()
    orders: OrdersSettings = OrdersSettings()
    owner: OwnerSettings = OwnerSettings()
    sources: SourcesSettings = SourcesSettings()
    shopify: ShopifySettings = ShopifySettings()
    woocommerce: WooCommerceSettings = WooCommerceSettings()
    sync: SyncSettings = SyncSettings()
    model: ModelSettings = ModelSettings()
    limits: LimitsSettings = LimitsSettings()
    audit: AuditSettings = AuditSettings()
    report: ReportSettings = ReportSettings()
    http: HttpSettings = HttpSettings()
    auth: AuthSettings = AuthSettings()
    shoppers: ShoppersSettings = ShoppersSettings()
    ucp: UcpSettings = UcpSettings()
    alerts: AlertsSettings = AlertsSettings()
    mail: MailSettings = MailSettings()
    webhook: WebhookSettings = WebhookSettings()

    @property
    def can_send(self) -> bool:
        return bool(self.mail.host or self.webhook.url)

    def live_shop(self, platform: ShopPlatform) -> ShopifySettings | WooCommerceSettings:
        section: ShopifySettings | WooCommerceSettings = getattr(self, platform)
        return section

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
    for section, section_field in Settings.model_fields.items():
        for key, field in type(section_field.default).model_fields.items():
            yield section, key, field


def load_settings(home: Path, *, strict_section: str = "") -> Settings:
    """An unknown setting is ignored with a warning, unless it seems meant for `strict_section`."""
    path = home / FILE_NAME
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        known, unknown = _sort_out(written, path)
        for section, message in (*_unknown_variables(), *unknown):
            if section and section == strict_section:
                raise CounterhandError(f"{message} Correct or remove it.")
            logger.warning("%s It is ignored.", message)
        return Settings(**known)
    except UnicodeDecodeError:
        raise CounterhandError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = " Put a path that has \\ in 'single quotes'." if re.search("hex|escape", str(error)) else ""
        raise CounterhandError(f"{path} is not valid TOML: {error}.{hint}") from None
    except SettingsError as error:
        raise CounterhandError(f"A COUNTERHAND_ variable cannot be read: {error}.") from None
    except ValidationError as error:
        raise CounterhandError(f"{first_problem(error)} Check {path} and COUNTERHAND_ variables.") from None


def _unknown_variables() -> Iterator[tuple[str, str]]:
    """A typo could otherwise make a replica silently store its alerts in a local file."""
    known = {
        "home",
        "debug",
        "converted",
        *Settings.model_fields,
        *(f"{s}__{key}" for s, key, _ in every_setting()),
    }
    for variable in os.environ:
        name = variable.lower().removeprefix("counterhand_")
        if name != variable.lower() and name not in known:
            section, _ = _likely_meant(*name.partition("_")[::2])
            yield section, f"{variable} is not a setting's variable, which is COUNTERHAND_SECTION__KEY."


def _sort_out(written: Mapping[str, Any], path: Path) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """Return the known settings, and for each other, the section that it seems meant for and a message."""
    names = {(section, key) for section, key, _ in every_setting()}
    known: dict[str, dict[str, Any]] = {}
    unknown = []
    for section, values in written.items():
        if not isinstance(values, dict):
            meant = next((name for name, key in sorted(names) if key == section.lower()), "")
            unknown.append((meant, f"{path}: {section} stands under no [section]."))
            continue
        for key, value in values.items():
            if (section.lower(), key.lower()) in names:
                known.setdefault(section.lower(), {})[key.lower()] = value
            else:
                meant, hint = _likely_meant(section.lower(), key.lower())
                unknown.append((meant, f"{path}: {section}.{key} is not a setting.{hint}"))
    return known, unknown


def _likely_meant(section: str, key: str) -> tuple[str, str]:
    """Return the section that a mistyped setting seems meant for, and a hint that names the setting."""
    near = get_close_matches(f"{section}.{key}", [f"{s}.{k}" for s, k, _ in every_setting()], 1, 0.8)
    meant = near[0].partition(".")[0] if near and section not in Settings.model_fields else section
    return meant, f" Is it {near[0]}?" if near else ""


def first_problem(error: ValidationError, *section: str) -> str:
    problem = error.errors()[0]
    place = (*section, *problem["loc"])
    field = next((field for *name, field in every_setting() if tuple(name) == place[:2]), None)
    # Without a field, the input is a whole section, which may contain a secret.
    value = (
        repr(problem["input"])
        if field and not is_secret(field) and not isinstance(problem["input"], dict)
        else "that"
    )
    name = ".".join(map(str, place))
    return f"The setting {name} cannot be {value}: {problem['msg'].removeprefix('Value error, ')}."
