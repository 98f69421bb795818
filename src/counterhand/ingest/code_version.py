"""Telling whether an earlier import ran the same code, so that its work can be reused."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import counterhand

# They clean, stem, round and encode what is stored.
_LIBRARIES = ("babel", "inflection", "msgspec", "selectolax", "tantivy")


@cache
def code_version() -> str:
    """A hash of the code that imports run. The version number does not change with every rule."""
    versions = (counterhand.__version__, sys.version, *map(version, _LIBRARIES))
    package, digest = Path(counterhand.__file__).parent, hashlib.sha256(" ".join(versions).encode())
    for layer in ("locales", "core", "snapshots", "ingest"):
        for path in sorted((package / layer).rglob("*.*")):
            if path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
