"""Charts, drawn by pygal as SVG with no script and no style of its own."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import pygal
from babel.numbers import format_compact_decimal
from markupsafe import Markup
from pygal.style import Style

from counterhand.owner.pages.tables import figure

_LABELS = 4
# Room is left for labels of this size, which they reach in a narrow window.
_LARGEST_LABEL = 24
_UNUSED = ("defs", "title", "desc")

# pygal adds an import hook for its maps, in a form that makes Python 3.11 warn at every later import.
sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, pygal.PluginImportFixer)]


class Chart(NamedTuple):
    title: str
    # The names of the series, whose colours follow their order.
    legend: list[str]
    svg: Markup


def chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    *,
    as_lines: bool = False,
    in_words: Callable[[float], str] = figure,
) -> Chart:
    """Bars are stacked. A point's value shows when the pointer rests on it."""
    drawing = (pygal.Line if as_lines else pygal.StackedBar)(
        width=880,
        height=280,
        margin=12,
        margin_right=48,
        js=[],
        css=[],
        style=Style(label_font_size=_LARGEST_LABEL, major_label_font_size=_LARGEST_LABEL),
        no_prefix=True,
        disable_xml_declaration=True,
        show_legend=False,
        include_x_axis=True,
        min_scale=2,
        max_scale=5,
        order_min=0,
        dots_size=5,
        truncate_label=-1,
        no_data_text="",
        show_minor_x_labels=False,
        x_labels_major_every=math.ceil(len(labels) / _LABELS) or 1,
        value_formatter=lambda value: format_compact_decimal(value, locale="en", fraction_digits=2),
    )
    drawing.x_labels = labels
    for name, values in series.items():
        points = [
            None if value is None else {"value": value, "label": f"{name}, {label}: {in_words(value)}"}
            for label, value in zip(labels, values, strict=False)
        ]
        drawing.add(name, points)
    drawing.add_xml_filter(_without_extras)
    return Chart(title, list(series), Markup(drawing.render(is_unicode=True)))


def _without_extras(svg: Element) -> Element:
    """Remove what pygal's own script and style would use, which our pages' policy forbids."""
    svg.attrib.pop("id", None)
    for parent in list(svg.iter()):
        for child in list(parent):
            name = child.get("class", "")
            if child.tag == "desc" and name == "label":
                child.tag = "title"
            elif (child.tag == "rect" and float(child.get("height", 0)) == 0) or (
                child.tag in _UNUSED
                or not isinstance(child.tag, str)
                or "tooltip-overlay" in name
                or name == "background"
            ):
                parent.remove(child)
    return svg
