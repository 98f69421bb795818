"""Remembering how the owner had a sheet read, for the next one with the same headers."""

import json
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from counterhand.core.private_files import write_private
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.pipeline.uploads import preview_sheet

# The fields of the form that are about the sheet. Its outlet is not one, since two stalls may share a layout.
_REMEMBERED = ("kind", "column_", "decimal", "dates", "publish_all")


def sheet_key(sheet: SourceFile) -> str:
    return sha256(json.dumps(preview_sheet(sheet, "products").headers).encode()).hexdigest()[:16]


def known_choices(home: Path, key: str) -> dict[str, str]:
    return _read(home).get(key, {})


def remember(home: Path, key: str, choices: Mapping[str, str]) -> None:
    kept = {name: value for name, value in choices.items() if name.startswith(_REMEMBERED)}
    # The import is done, and at worst the owner picks the columns again.
    with suppress(OSError):
        write_private(_path(home), json.dumps(_read(home) | {key: kept}).encode())


def _read(home: Path) -> dict[str, dict[str, str]]:
    try:
        return dict(json.loads(_path(home).read_bytes()))
    except (OSError, ValueError):
        return {}


def _path(home: Path) -> Path:
    return home / "known-sheets.json"
