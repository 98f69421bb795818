"""The report's tables, shared by the terminal output and the HTML page."""

from datetime import datetime
from zoneinfo import ZoneInfo

from counterhand.core.text import comma_list, counted
from counterhand.owner.pages.tables import Table
from counterhand.owner.report.summary import ActivitySummary
from counterhand.owner.report.traffic import Counts

_KINDS = {"loop": "Loop", "id_scan": "ID scan", "alert_burst": "Alert burst"}
_COUNTS = ("Calls", "Failures", "Errors", "Refusals", "Writes", "Median ms", "p95 ms")


def local(summary: ActivitySummary, moment: datetime) -> str:
    return f"{moment.astimezone(ZoneInfo(summary.timezone)):%Y-%m-%d %H:%M}"


def step_in_words(summary: ActivitySummary) -> str:
    units = ((1440, "day"), (60, "hour"), (1, "minute"))
    size, unit = next(each for each in units if summary.step_minutes % each[0] == 0)
    return counted(summary.step_minutes // size, unit).removeprefix("1 ")


def refusals_in_words(summary: ActivitySummary) -> str:
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in summary.refusals.items())


def demand_tables(summary: ActivitySummary) -> list[Table]:
    """What the owner can act on."""
    counts = summary.matched_counts
    verb = "Offer" if summary.has_only_services else "Stock"
    not_found = Table(
        "Searches that found nothing",
        f"No exact match. {verb} it or, if you do, put their word in its title or tags.",
        ("Search", "Where", "Times", "People", "Last"),
        [
            (s.query, s.server, s.searches, s.callers, local(summary, s.last_at))
            for s in summary.empty_searches
        ],
        counts["empty_searches"],
    )
    if summary.has_only_services:
        return [not_found]
    told = (
        "Waiting shoppers are told when you do."
        if summary.can_send
        else "No mail is set up, so waiting shoppers cannot be told."
    )
    return [
        Table(
            "Most wanted, and sold out",
            f"Restock these first. {told}",
            ("Product", "SKU", "Waiting", "Unconfirmed", "Searches", "Checks", "Notify me", "People"),
            [
                (
                    f"{s.name}, in {comma_list(s.variants)}" if s.variants else s.name,
                    s.sku,
                    *(s.waiting, s.unconfirmed, s.searches, s.checks, s.alert_requests, s.callers),
                )
                for s in summary.sold_out
            ],
            counts["sold_out"],
        ),
        Table(
            "Sizes that you do not offer",
            "Shoppers asked for the product in this size or colour.",
            ("Product", "SKU", "Size", "Times", "People"),
            [(s.name, s.sku, s.size, s.times, s.callers) for s in summary.sizes_not_offered],
            counts["sizes_not_offered"],
        ),
        not_found,
        Table(
            "Searches emptied by a filter",
            "You list these, but not at that price, in that colour, category or brand, or in stock.",
            ("Search", "Latest filters", "Times", "People"),
            [(s.query, s.filters, s.searches, s.callers) for s in summary.filtered_searches],
            counts["filtered_searches"],
        ),
    ]


def traffic_tables(summary: ActivitySummary) -> list[Table]:
    return [
        Table(
            "Unusual sequences",
            "Loops, ID scans and bursts of alerts, each by one caller.",
            ("Kind", "From", "Server", "Caller", "Calls", "What"),
            [
                (_KINDS[s.kind], local(summary, s.started_at), s.server, s.caller, s.calls, s.detail)
                for s in summary.sequences
            ],
            summary.matched_counts["sequences"],
        ),
        Table(
            "By tool",
            "A failure is the server's fault, an error the caller's. A refusal did no work.",
            ("Server", "Tool", *_COUNTS),
            [(each.server, each.tool, *_figures(each)) for each in summary.tools],
            len(summary.tools),
        ),
    ]


def steps_table(summary: ActivitySummary) -> Table:
    rows = [(local(summary, step.start), *_figures(step)) for step in summary.over_time if step.calls]
    return Table("Over time", "", ("From", *_COUNTS), rows, len(rows))


def _figures(counts: Counts) -> list[int | float | None]:
    return [getattr(counts, name) for name in Counts.model_fields]
