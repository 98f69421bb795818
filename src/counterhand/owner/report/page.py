"""The report as a self-contained HTML page with no scripts. The console shows the same content."""

from collections.abc import Mapping
from pathlib import Path

from counterhand.owner.pages.charts import Chart, chart
from counterhand.owner.pages.rendering import templates_of, write_page
from counterhand.owner.report import tables
from counterhand.owner.report.summary import ActivitySummary

_TITLE = b"<title>What assistants did"


def write_report(path: Path, summary: ActivitySummary) -> None:
    page = templates_of(__package__).get_template("report.html").render(activity(summary))
    write_page(path, page, _TITLE, "a report")


def activity(summary: ActivitySummary) -> dict[str, object]:
    """What a page of the report is given."""
    per = tables.step_in_words(summary)
    trouble = {"errors": "Errors", "failures": "Failures", "refusals": "Refusals"}
    since, until = (tables.local(summary, moment) for moment in (summary.since, summary.until))
    return {
        "summary": summary,
        "period": f"{since} to {until}, {summary.timezone}",
        "charts": [
            _chart(summary, f"Calls per {per}", {"calls": "Calls"}),
            _chart(summary, f"Trouble per {per}", trouble),
            _chart(summary, "Latency in ms", {"median_ms": "Median", "p95_ms": "p95"}, as_lines=True),
            _chart(summary, f"Writes per {per}", {"writes": "Writes"}),
        ],
        "demand_tables": tables.demand_tables(summary),
        "traffic_tables": tables.traffic_tables(summary),
        "steps": tables.steps_table(summary),
        "refusals": tables.refusals_in_words(summary),
    }


def _chart(
    summary: ActivitySummary, title: str, legend: Mapping[str, str], *, as_lines: bool = False
) -> Chart:
    steps = summary.over_time
    labels = [tables.local(summary, step.start)[len("2026-") :] for step in steps]
    series = {label: [getattr(step, name) or None for step in steps] for name, label in legend.items()}
    return chart(title, labels, series, as_lines=as_lines)
