"""The Jinja environment of the owner's pages."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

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
