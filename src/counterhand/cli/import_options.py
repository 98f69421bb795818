"""The options and the report that imports share."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from counterhand.core.errors import CounterhandError, UnknownTableError
from counterhand.core.notation import DateOrder, DecimalMark

if TYPE_CHECKING:
    from counterhand.ingest.formats.notes import Notes

_ROWS_IN_A_WARNING = 20


Dates = Annotated[DateOrder | None, typer.Option(help="The order, where 02/07/2026 could be either.")]
Currency = Annotated[str | None, typer.Option(metavar="CODE", help="For a source that states none.")]
DecimalOption = Annotated[
    DecimalMark | None, typer.Option(help="The decimal mark, where 1.234 could be either.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The text's encoding, such as cp1250, if it is guessed wrongly."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD=HEADER", help="For a sheet of your own: which column holds a field. May be repeated."
    ),
]
Tabs = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="The tab of a workbook to read. May be repeated.")
]
MappingName = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="For a database of another shape: your TOML file, woocommerce or olist."
    ),
]


def named_columns(written: Sequence[str] | None) -> dict[str, str]:
    from counterhand.settings.fields import column_names

    try:
        return column_names(written or [])
    except ValueError as error:
        raise CounterhandError(f"--column: {error}.") from None


def named_outlet(written: str) -> str:
    from counterhand.settings.fields import outlet_name

    try:
        return outlet_name(written)
    except ValueError as error:
        raise CounterhandError(f"--outlet: {error}.") from None


@contextmanager
def suggesting_this_command(sources: Sequence[str]) -> Iterator[None]:
    """Make an unknown table's error end in the command as it was typed, unless a URL in it may be secret."""
    try:
        yield
    except UnknownTableError as error:
        if any("://" in source for source in sources):
            raise
        raise UnknownTableError(error.problem, sys.argv[1:], error.likely_columns, error.remedy) from None


def breakdown(counts: Mapping[Any, int]) -> list[str]:
    return [f"{count:>9,}  {label}" for label, count in counts.items()]


def print_report(
    lines: Sequence[str],
    summary: Mapping[str, object],
    revision: str,
    notes: "Notes",
    home: Path,
    *,
    as_json: bool,
) -> None:
    from counterhand.cli.display import print_wrapped

    if as_json:
        print(json.dumps({**summary, "revision": revision, "warnings": notes.render()}, indent=2))
        return
    warnings = [f"Warning: {warning}" for warning in notes.render(_ROWS_IN_A_WARNING)]
    print_wrapped([*lines, *warnings, f"Revision {revision} is live in {home}"])
