"""Telling whether an earlier import ran the same code, so that its work can be reused."""

import hashlib
from functools import cache
from pathlib import Path

import counterhand


@cache
def code_version() -> str:
    """A hash of the source that imports run. The version number does not change with every rule."""
    package, digest = Path(counterhand.__file__).parent, hashlib.sha256(counterhand.__version__.encode())
    for layer in ("core", "snapshots", "ingest"):
        for path in sorted((package / layer).rglob("*.*")):
            if path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
