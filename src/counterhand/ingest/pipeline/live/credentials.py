"""A live shop's secrets, from the environment or from `credentials.toml`, which no server reads."""

import os
import stat
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from pydantic import SecretStr, ValidationError

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.private_files import write_private
from counterhand.core.shop_platform import ShopPlatform
from counterhand.settings.live_shops import ShopifySettings, WooCommerceSettings
from counterhand.settings.loading import first_problem

CREDENTIALS_FILE = "credentials.toml"

S = TypeVar("S", bound=ShopifySettings | WooCommerceSettings)


def secret_fields(section: ShopifySettings | WooCommerceSettings) -> dict[str, str]:
    return {name: value.get_secret_value() for name, value in section if isinstance(value, SecretStr)}


def changed(section: S, platform: ShopPlatform, values: Mapping[str, object]) -> S:
    try:
        return type(section)(**{**dict(section), **values})
    except ValidationError as error:
        raise CounterhandError(first_problem(error, platform)) from None


def with_address(section: S, platform: ShopPlatform, address: str) -> S:
    return changed(section, platform, {section.ADDRESS_KEY: address})


def with_credentials(home: Path, platform: ShopPlatform, section: S) -> S:
    """Fill in the secrets that neither the environment nor the settings give."""
    given = secret_fields(section)
    stored = _read(home / CREDENTIALS_FILE).get(platform)
    stored = stored if isinstance(stored, dict) else {}
    # A stored token would win over a client secret in the environment.
    wanted = [
        name for name, value in given.items() if not value and not (name == "token" and any(given.values()))
    ]
    return changed(section, platform, {name: stored[name] for name in wanted if name in stored})


def save_credentials(home: Path, platform: ShopPlatform, secrets: Mapping[str, str]) -> Path:
    """With no `secrets`, the platform's are removed."""
    path = home / CREDENTIALS_FILE
    if path.exists():
        path.chmod(0o600)
    stored = _read(path) | {str(platform): dict(secrets)}
    write_private(path, tomlkit.dumps({name: each for name, each in stored.items() if each}).encode())
    return path


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    if os.name == "posix" and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise CounterhandError(f"Others can read {path}, so it is not used. Run: chmod 600 {path}")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        # The parser's message can quote the file.
        raise CounterhandError(
            Notice("unreadable_credentials", "link_again", path=str(path), platform="PLATFORM")
        ) from None
