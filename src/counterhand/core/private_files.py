"""Writing a file whole or not at all, for its owner's eyes."""

import os
import tempfile
from pathlib import Path

from counterhand.core.errors import CounterhandError


def write_private(path: Path, content: bytes, mode: int = 0o600) -> None:
    """A link is followed and stays a link."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise CounterhandError(f"{path} is not a file, so it cannot be replaced by one.")
    # One by one, since `parents=True` gives the mode to the last alone.
    for folder in reversed(target.parents):
        folder.mkdir(mode=0o700, exist_ok=True)
    name = ""
    try:
        descriptor, name = tempfile.mkstemp(".part", f".{target.name}.", target.parent)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).chmod(mode)
        Path(name).replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if name:
            Path(name).unlink(missing_ok=True)
