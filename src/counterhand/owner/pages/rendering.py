"""Rendering and writing the owner's pages."""

from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import write_private
from counterhand.owner.pages.tables import figure


@cache
def templates_of(package: str) -> Environment:
    """Return the package's `templates` folder, with the shared ones behind it."""
    loader = ChoiceLoader(
        [PackageLoader(package), PackageLoader(__package__), PackageLoader(__package__, "static")]
    )
    pages = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, auto_reload=False
    )
    pages.globals["figure"] = figure
    return pages


def write_page(path: Path, page: str, mark: bytes, kind: str) -> None:
    """Replace only a page that starts with the same `mark`: the path may be a mistyped export."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1000)
        if start and mark not in start:
            raise CounterhandError(f"{path} exists and is not {kind}. Choose another name, or remove it.")
    write_private(path, page.encode())
