"""Writing a file atomically with owner-only permissions, or sharing one that is written already."""

import os
import shutil
import tempfile
from pathlib import Path

from counterhand.core.errors import CounterhandError


def write_private(path: Path, content: bytes, mode: int = 0o600) -> None:
    """If `path` is a symlink, its target is replaced and the link is kept."""
    target = _writable_target(path)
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


def remove_parts(path: Path) -> None:
    """Remove what a killed `write_private` left. The caller's lock must keep other writers out."""
    for part in path.parent.glob(f".{path.name}.*.part"):
        part.unlink()


def move_private(source: Path, path: Path) -> None:
    """Like `write_private`, for a file that is written already. A kill leaves no part of it beside `path`."""
    target = _writable_target(path)
    source.chmod(0o600)
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    try:
        source.replace(target)
    except OSError:
        # The target is on another file system.
        write_private(path, source.read_bytes())


def _writable_target(path: Path) -> Path:
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise CounterhandError(f"{path} is not a file, so it cannot be replaced by one.")
    # Create each folder separately, since `parents=True` applies the mode only to the last.
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
    return target


def link_or_copy(source: Path, target: Path) -> None:
    """Share a file that is never changed, or copy it where the file system has no hard links."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copy(source, target)


def link_folder(source: Path, target: Path) -> None:
    """Share a folder's files, but for lock files, which each reader of an index makes anew."""
    shutil.copytree(
        source,
        target,
        ignore=shutil.ignore_patterns("*.lock"),
        copy_function=lambda file, copy: link_or_copy(Path(file), Path(copy)),
    )
