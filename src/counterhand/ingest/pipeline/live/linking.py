"""`link` tries a live shop's credentials, stores them and writes the settings. `unlink` takes that back."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.notices import Notice
from counterhand.core.shop_platform import ShopPlatform, platform_named
from counterhand.ingest.fetch.client import WebClient
from counterhand.ingest.fetch.shop_api import ShopFacts
from counterhand.ingest.live_api import ShopApi
from counterhand.ingest.pipeline.live.credentials import (
    changed,
    save_credentials,
    secret_fields,
    with_address,
    with_credentials,
)
from counterhand.ingest.pipeline.live.shop import expecting_records, only_recent_orders
from counterhand.ingest.pipeline.live.shops import LiveShops, remove_mirror
from counterhand.ingest.pipeline.platforms import LINKABLE
from counterhand.ingest.sources.pages.web import from_shop
from counterhand.settings.loading import Settings, load_settings
from counterhand.settings.shop import ShopSettings
from counterhand.settings.writing import change_settings, set_settings
from counterhand.snapshots.manifest import is_published
from counterhand.snapshots.pages.model import PAGES


@dataclass(frozen=True)
class LinkReport:
    shop_name: str
    # Of "products", "orders" and "pages", those that can be read.
    readable: list[str]
    # What cannot be read, or only in part, each with its cure.
    warnings: list[str]
    # The settings that were changed, such as "shop.currency".
    changed_settings: list[str]
    # None if the secrets were not stored, having come from the environment or the file.
    credentials_file: Path | None


def link_shop(
    home: Path,
    platform: ShopPlatform,
    address: str,
    secrets: Mapping[str, str],
    sleep: Callable[[float], None] = time.sleep,
) -> LinkReport:
    """With no `secrets`, the stored secrets are tried. Nothing is written unless the shop can be read."""
    settings = load_settings(home)
    section = with_address(settings.live_shop(platform), platform, address)
    if secrets:
        section = changed(section, platform, dict.fromkeys(secret_fields(section), "") | dict(secrets))
    else:
        section = with_credentials(home, platform, section)
    with WebClient(settings.sync, sleep=sleep) as web, expecting_records(section.address):
        api = LINKABLE[platform][1].open_api(section, web, False)
        facts = api.facts()
        problems = {
            "products": facts.products_problem or _problem(lambda: next(api.product_pages("", facts))),
            "orders": facts.orders_problem or _problem(lambda: next(api.order_pages(None, "", facts))),
        }
        # Pages that the owner chose are never replaced unasked.
        has_own_pages = bool(settings.sources.pages) or is_published(home, PAGES)
        gives_pages = not has_own_pages and _has_pages(api, facts)
    if not (readable := [name for name, problem in problems.items() if not problem]):
        first, second = problems.values()
        raise CounterhandError(first if first == second else f"{first} {second}")
    readable += ["pages"] * gives_pages
    warnings = [*filter(None, problems.values()), *api.warnings(facts)]
    if facts.visible_days and "orders" in readable:
        warnings.append(only_recent_orders(facts.visible_days))
    if not facts.timezone and settings.shop.timezone == "UTC":
        warnings.append(Notice("shop_has_no_zone", "set_zone"))
    values = {str(platform): {section.ADDRESS_KEY: section.address}, "shop": _unset(settings.shop, facts)}
    changes = set_settings(home, values | {"sources": _sources(settings, platform, readable)})
    stored = {name: value for name, value in secret_fields(section).items() if value}
    credentials_file = save_credentials(home, platform, stored) if secrets else None
    with LiveShops(home, load_settings(home)) as shops:
        shops.read_anew(platform)
    return LinkReport(facts.name or section.address, readable, warnings, changes, credentials_file)


def unlink_shop(home: Path, platform: ShopPlatform) -> None:
    """Stop reading the shop, and remove its credentials and our copy of it. What was imported stays."""
    settings = load_settings(home)
    section = settings.live_shop(platform)
    if not section.address:
        raise CounterhandError(f"No {LINKABLE[platform][0].title} shop is linked.")
    sources = {}
    for name in ("products", "orders", "pages"):
        named = getattr(settings.sources, name).get_secret_value().splitlines()
        if (others := [each for each in named if platform_named(each) != platform]) != named:
            sources[name] = others
    own = [section.ADDRESS_KEY, *secret_fields(section)]
    change_settings(home, {"sources": sources, str(platform): dict.fromkeys(own, "")})
    save_credentials(home, platform, {})
    remove_mirror(home, platform)


def _problem(first_page: Callable[[], object]) -> str:
    try:
        first_page()
    except CounterhandError as error:
        return explain(error)
    return ""


def _has_pages(api: ShopApi, facts: ShopFacts) -> bool:
    """A shop is of use without them, so whatever keeps them back is no fault."""
    with suppress(CounterhandError), expecting_records(""):
        return any(map(from_shop, api.store_pages(facts)))
    return False


def _unset(shop: ShopSettings, facts: ShopFacts) -> dict[str, str]:
    """Return the shop's own valid values for the settings that the owner has not set."""
    values: dict[str, str] = {}
    for key, value in facts.model_dump(include=set(ShopSettings.model_fields)).items():
        if value and getattr(shop, key) == ShopSettings.model_fields[key].default:
            with suppress(ValidationError):
                values[key] = getattr(ShopSettings.model_validate({key: value}), key)
    return values


def _sources(settings: Settings, platform: ShopPlatform, readable: list[str]) -> dict[str, str]:
    """Name the shop as the source, and blank the settings that went with the source that it replaces."""
    replaced = {
        "products": ("inventory", "products_mapping", "product_columns"),
        "orders": ("orders_mapping", "transactions", "order_products", "order_columns"),
    }
    blanks = {
        key: "" for name in readable for key in replaced.get(name, ()) if getattr(settings.sources, key)
    }
    return blanks | dict.fromkeys(readable, str(platform))
