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


def with_channel_named(owners_names: Mapping[str, str], channel: str, name: str) -> dict[str, str]:
    """Return the owner's names, once the channel that reports call `channel` is called `name`.

    A blank name brings back the source's own word.
    """
    words = [word for word, known in with_known_channels(owners_names).items() if known == channel]
    if channel not in owners_names.values():
        words.append(channel.casefold())
    others = {word: known for word, known in owners_names.items() if word.casefold() not in words}
    return others | dict.fromkeys(words if name else (), name)
