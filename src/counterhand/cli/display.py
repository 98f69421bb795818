"""Results and progress in the terminal. Untrusted text is printed as `Text`, never as markup."""

import math
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from typing import Any

from rich import box, progress
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from counterhand.core.progress import Progress, no_progress
from counterhand.core.text import clean_document, clean_line

_STYLES = {"in_stock": "green", "low_stock": "yellow", "out_of_stock": "red", "unknown": "dim"}
# Shown only with `--json`. Links are too long for a cell, and a signal's evidence already says if it is only
# likely, as `match` says if a product is exact.
_NOT_IN_TABLES = ("url", "image_url", "likely", "exact", "prices_differ")
_DROPPED_IF_NARROW = (
    "paid_at",
    "shipped_at",
    "closed_at",
    "delivery_method",
    "carrier",
    "discount",
    "items_count",
    *("refunded", "outstanding", "partly_shipped", "key", "unit", "last_sold_at"),
    *("category", "variant"),
)
_NEED_NO_LABEL = (
    "name",
    "title",
    "brand",
    "price",
    "currency",
    "status",
    "summary",
    "evidence",
    "type",
    "message",
    "match",
)
_AMOUNTS = (
    "price",
    "compare_at_price",
    "unit_price",
    "amount",
    "fee",
    "total",
    "discount",
    "ordered",
    "revenue",
    "unpaid",
    "refunded",
    "profit",
    *("outstanding", "orders", "units", "gross_sales", "discounts", "returns", "net_sales", "gross_profit"),
    *(
        "margin_percent",
        "costed_percent",
        "change_percent",
        "stock",
        "units_sold",
        "days_of_cover",
        "stock_value",
    ),
    *("suggested_quantity", "previous", "change", "customers", "repeat_rate_percent", "fees", "tax"),
)
# The fields of these would mean nothing without the record's name.
_NAMED_RECORDS = ("parts", "highest_repeat_rate", "previous_range")
_SNAPSHOT_FIELDS = ("catalog_revision", "snapshot_at", "data_as_of", "data_label")
_HIDDEN_IF_EMPTY = ("warnings", "related", "categories", "pages")
_WIDTH_WHEN_PIPED = 160


def console() -> Console:
    return Console(
        highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED
    )


def print_wrapped(lines: Iterable[str]) -> None:
    """Print lines, wrapped at word boundaries to the terminal's width."""
    for line in lines:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else len(line) + 1
        print(
            textwrap.fill(line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        )


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def show_result(result: Mapping[str, Any]) -> None:
    """Print a tool's result: lists of objects as tables, and other non-empty fields as labelled values."""
    # Each currency's change has a table of its own drivers.
    for change in result.get("changes", ()):
        show_result(change)
        print()
    facets = {
        name: {each["value"]: each["count"] for each in values}
        for name, values in (result.get("facets") or {}).items()
    }
    flat: dict[str, Any] = {
        **result,
        "facets": None,
        "changes": None,
        **{name: _counts(counts) for name, counts in facets.items()},
    }
    shown = [(name, value) for name, value in flat.items() if value not in (None, "")]
    shown = [field for field in shown if field[1] != [] or field[0] not in _HIDDEN_IF_EMPTY]
    shown.sort(key=lambda field: field[0] in _SNAPSHOT_FIELDS)
    needs_titles = sum(_is_table(value) for _, value in shown) > 1
    out = console()
    blocks: list[RenderableType] = []
    for is_table, fields in groupby(shown, key=lambda field: _is_table(field[1])):
        if not is_table:
            blocks.append(_grid(fields))
            continue
        for name, rows in fields:
            table = _totals(rows) if name == "totals" else _table(rows, out.width)
            blocks.append(Group(Text(name, style="dim"), table) if needs_titles else table)
    out.print(*chain.from_iterable((block, "") for block in blocks[:-1]), *blocks[-1:])


def show_columns(columns: Mapping[str, Mapping[str, str]]) -> None:
    """Print a table with one column per key. Rows that are empty in every column are omitted."""
    table = _plain_table()
    table.add_column(no_wrap=True)
    for name in columns:
        table.add_column(Text(clean_document(name)), justify="right", overflow="fold")
    for label in dict.fromkeys(chain(*columns.values())):
        if any(cells := [column.get(label, "") for column in columns.values()]):
            table.add_row(*map(Text, (label, *cells)))
    console().print(table)


def show_rows(names: Sequence[str], rows: Sequence[Sequence[Any]], figure: Callable[[Any], str]) -> None:
    """Print a table. Numeric cells are formatted with `figure` and right-aligned."""
    table = _plain_table()
    for name, cell in zip(names, rows[0], strict=True):
        table.add_column(Text(name), justify="left" if isinstance(cell, str) else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(clean_line(cell) if isinstance(cell, str) else figure(cell)) for cell in row))
    console().print(table)


def sparkline(values: Sequence[float]) -> str:
    top = max(values) or 1
    return "".join("·▁▂▃▄▅▆▇█"[math.ceil(8 * value / top)] for value in values)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{value} ({count:,})" for value, count in counts.items())


def _plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1))


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _grid(fields: Iterable[tuple[str, Any]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in fields:
        is_record = (
            isinstance(value, dict)
            and "sku" not in value
            and not all(isinstance(item, int) for item in value.values())
        )
        for label, item in value.items() if is_record else [(name, value)]:
            if item is not None:
                label = f"{name}.{label}" if name in _NAMED_RECORDS else label
                grid.add_row(Text(label), _cell(item, separator="\n"))
    return grid


def _table(rows: Sequence[Mapping[str, Any]], width: int) -> Table:
    cells = [
        {name: _cell(value, ", ") for name, value in row.items() if value not in (None, [])} for row in rows
    ]
    every_name = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    names = [name for name in every_name if name not in _NOT_IN_TABLES and any(name in row for row in cells)]
    for kept in (names, [name for name in names if name not in _DROPPED_IF_NARROW]):
        if sum(max(len(name), *(len(row.get(name, "")) for row in cells)) + 2 for name in kept) <= width:
            break
    else:
        return _stacked(rows, kept)
    table = _plain_table()
    for name in kept:
        table.add_column(Text(name), overflow="fold", justify="right" if name in _AMOUNTS else "left")
    for row in cells:
        table.add_row(*(row.get(name, "") for name in kept))
    return table


def _totals(rows: Sequence[Mapping[str, Any]]) -> Table:
    """A figure on each line, with a column for each currency and for what it is compared with."""
    columns = []
    for row in rows:
        columns.append((row["currency"], row))
        columns += [(name, row[name]) for name in ("previous", "change_percent") if row.get(name)]
    table = _plain_table()
    table.add_column(style="dim")
    for heading, _ in columns:
        table.add_column(Text(heading), justify="right")
    for name in (name for name in rows[0] if name not in ("currency", "previous", "change_percent")):
        if any(figures.get(name) is not None for _, figures in columns):
            table.add_row(name, *(_cell(figures.get(name), "") for _, figures in columns))
    return table


def _stacked(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> Table:
    """Lay rows out for a narrow terminal: the ID on its own line, for copying, and the rest below."""
    stack = Table.grid()
    stack.add_column(overflow="fold")
    for row in rows:
        first, *others = [name for name in names if row.get(name) not in (None, [])] or names[:1]
        stack.add_row(Text(_cell(row[first], ", ").plain, style="bold"))
        stack.add_row(Padding(Text("  ").join(_labelled(name, row[name]) for name in others), (0, 0, 0, 4)))
    return stack


def _labelled(name: str, value: object) -> Text:
    if isinstance(value, bool):
        return Text(name if value else f"not {name}")
    cell = _cell(value, ", ")
    return cell if name in _NEED_NO_LABEL else Text.assemble((f"{name} ", "dim"), cell)


def _cell(value: object, separator: str) -> Text:
    if isinstance(value, bool):
        return Text("yes" if value else "no")
    if isinstance(value, dict) and "sku" in value:
        value = value["sku"]
    if isinstance(value, dict) and "is_from" in value:
        value = f"{value['text']} {value['currency'] or ''}".strip()
    if isinstance(value, dict):
        value = ", ".join(f"{count:,} {name}" for name, count in value.items() if count) or "none"
    if isinstance(value, list):
        value = separator.join(map(str, value)) or "none"
    text = "" if value is None else clean_document(str(value))
    return Text(text, style=_STYLES.get(text, ""))


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Show a spinner and the elapsed time on stderr, if it is a terminal."""
    terminal = Console(stderr=True)
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn(label, markup=False),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=terminal, transient=True, refresh_per_second=4, disable=not terminal.is_terminal
    ) as spinner:
        spinner.add_task("", total=None)
        yield


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show progress bars on stderr, if it is a terminal."""
    terminal = Console(stderr=True)
    if not terminal.is_terminal:
        yield no_progress
        return
    columns = (
        progress.TextColumn("{task.description:<9}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(*columns, console=terminal, transient=True) as bars:
        task = bars.add_task("Reading", total=None)
        shown_stage, shown_at = "", 0.0

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal shown_stage, shown_at
            if stage != shown_stage or time.monotonic() - shown_at > 0.05:
                bars.update(
                    task, description=stage, completed=done, total=total or None, refresh=stage != shown_stage
                )
                shown_stage, shown_at = stage, time.monotonic()

        yield advance
