"""Asking which tab of a workbook is meant. The first may hold trade prices, or last year's sales."""

from collections.abc import Mapping
from dataclasses import replace

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list, quoted
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.tables import candidate_tables
from counterhand.ingest.formats.workbooks import filled_tabs
from counterhand.ingest.pipeline.platforms import recognise
from counterhand.ingest.sources.spreadsheet.columns import Kind, likeliest_table, likely_columns


def refuse_if_several_tabs_fit(file: SourceFile, kind: Kind, columns: Mapping[str, str]) -> None:
    tabs = [replace(file, tab=name) for name in filled_tabs(file)]
    headers = list(filter(None, columns.values()))
    if headers:
        fitting = [tab for tab in tabs if any(all(map(t.has, headers)) for t in candidate_tables(tab))]
    else:
        fitting = [tab for tab in tabs if recognise(tab)] or [tab for tab in tabs if _has_prices(tab, kind)]
    if len(fitting) > 1:
        names = comma_list((quoted(tab.tab) for tab in fitting), 30)
        raise CounterhandError(Notice("several_tabs_fit", "name_tab", name=file.name, names=names, kind=kind))


def _has_prices(tab: SourceFile, kind: Kind) -> bool:
    table = likeliest_table(list(candidate_tables(tab)), kind)
    return bool(table and likely_columns(table, kind).keys() & {"price", "unit_price", "amount"})
