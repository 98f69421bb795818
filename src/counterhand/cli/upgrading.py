"""Converting what an earlier release stored, before a command or server needs it."""

import atexit
import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from counterhand.core.errors import CounterhandError, explain
from counterhand.snapshots.manifest import (
    CONVERTED_VARIABLE,
    converted_home,
    file_identity,
    outdated_manifest,
)

logger = logging.getLogger(__name__)


def upgrade_if_needed(home: Path) -> None:
    """Convert the home's old formats. If there are none, no code of the imports is loaded."""
    catalog, orders = outdated_manifest(home, "catalog"), outdated_manifest(home, "orders")
    if catalog:
        from counterhand.ingest.upgrade.catalog import upgrade_catalog

        _upgrade(home, catalog.folder, partial(upgrade_catalog, home))
    if orders or any(path.name != "orders.sqlite" for path in home.glob("history/*.sqlite")):
        _upgrade(home, orders.folder if orders else "", partial(_upgrade_orders, home))
    if copy := os.environ.get("SHOP_DB_PATH"):
        _upgrade_copy(home, Path(copy).expanduser().absolute())


def _upgrade(home: Path, folder: str, convert: Callable[[Path], None]) -> None:
    """A failure is only reported, since the command may be the very import or restore that cures it."""
    if converted_home(folder):
        return
    try:
        try:
            convert(home)
        except (CounterhandError, OSError):
            # The home may be read-only, or its disk full.
            if not folder:
                raise
            _convert_aside(folder, convert)
    except (CounterhandError, OSError) as error:
        logger.warning("What an earlier release stored in %s cannot be converted. %s", home, explain(error))


def _upgrade_orders(home: Path, target: Path) -> None:
    from counterhand.ingest.upgrade.home import upgrade_orders
    from counterhand.settings.loading import load_settings

    upgrade_orders(home, target, load_settings(home))


def _upgrade_copy(home: Path, path: Path) -> None:
    from counterhand.snapshots.orders.reader import format_version_of
    from counterhand.snapshots.orders.storage import ORDERS

    try:
        if format_version_of(path) >= ORDERS.format_version or converted_home(file_identity(path)):
            return
    except CounterhandError:
        # The orders server says what is wrong with the file.
        return
    from counterhand.ingest.upgrade.home import upgrade_snapshot_copy
    from counterhand.settings.loading import load_settings

    _convert_aside(
        file_identity(path), lambda target: upgrade_snapshot_copy(path, target, load_settings(home))
    )


def _convert_aside(name: str, convert: Callable[[Path], None]) -> None:
    """Convert into a temporary home, which this process and those that it starts read until it ends."""
    import shutil

    from counterhand.core.scratch import scratch_folder

    if CONVERTED_VARIABLE not in os.environ:
        atexit.register((stack := ExitStack()).close)
        folder = stack.enter_context(scratch_folder(Path(tempfile.gettempdir()), "counterhand-converted-"))
        os.environ[CONVERTED_VARIABLE] = str(folder)
    convert(target := Path(os.environ[CONVERTED_VARIABLE], name))
    shutil.rmtree(target / "history", ignore_errors=True)
