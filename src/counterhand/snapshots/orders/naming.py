"""The names that the owner gives to channels and products, which an import applies."""

from collections.abc import Mapping
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.settings.loading import Settings
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.reader import OrdersReader
from counterhand.snapshots.orders.storage import DATABASE_FILE, ORDERS

# Shopify gives an app's ID as the source of the orders that came through it.
_KNOWN = {"580111": "web", "3890849": "Shop app", "shopify_draft_order": "Draft orders"}


def with_known_channels(owners_names: Mapping[str, str]) -> dict[str, str]:
    """Return the name of each of a source's words, which are in lower case. The owner's names win."""
    return _KNOWN | {word.casefold(): name for word, name in owners_names.items()}


def has_other_names(home: Path, settings: Settings) -> bool:
    """Whether the served snapshot was built with other names than the settings have now."""
    try:
        manifest = served_manifest(home, ORDERS)
        built = manifest and OrdersReader(ORDERS.root(home) / manifest.folder / DATABASE_FILE).metadata
    except (CounterhandError, OSError):
        return False
    own = settings.orders
    return bool(
        built and (built.channel_names, built.same_products) != (own.channel_names, own.same_products)
    )
