"""The folder that holds everything for one shop."""

import os
from pathlib import Path

from platformdirs import user_data_path


def find_home(given: Path | None = None) -> Path:
    chosen = given or os.environ.get("COUNTERHAND_HOME") or user_data_path("counterhand", appauthor=False)
    return Path(chosen).expanduser().absolute()


def demo_home() -> Path:
    return user_data_path("counterhand-demo", appauthor=False)


def bundle_home() -> Path:
    """The MCP Bundle's own, so that it never replaces what the commands imported."""
    return user_data_path("counterhand-bundle", appauthor=False)
