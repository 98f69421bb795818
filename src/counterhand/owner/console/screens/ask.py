"""Ask: a question in words, its answer, and how it was understood."""

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.owner.ask.question import checked_question
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.questions import why_no_model
from counterhand.owner.console.view import View, see
from counterhand.owner.pages.tables import Cell, Link, Table

_EXAMPLES = (
    "What were my best sellers last month?",
    "How do this week's sales compare with last week's?",
    "What should I reorder?",
    "Was anyone charged twice?",
)


async def answer(view: View) -> Response:
    answers, settings = view.shop.questions.answers, view.shop.settings
    trace = {str(number): each for number, each in answers.items()}.get(view.asked("answer"))
    table = None
    if trace and trace.table and trace.table.rows:
        rows = [list(map(Cell, row)) for row in trace.table.rows]
        table = Table(
            "Answer",
            "",
            trace.table.columns,
            rows,
            len(rows),
            links=[Link("Download CSV", view.url(format="csv"))],
        )
    if table and view.asked("format") == "csv":
        return csv_download(table)
    return view.page(
        "ask.html",
        trace=trace,
        table=table,
        earlier=[(number, each.question) for number, each in reversed(answers.items()) if each is not trace],
        no_model="" if trace and not trace.error else await run_in_threadpool(why_no_model, settings),
        model=settings.model,
        examples=_EXAMPLES,
    )


async def ask(view: View) -> Response:
    if not (question := view.sent("example") or view.sent("question")):
        return see("/ask")
    number = await run_in_threadpool(view.shop.questions.ask, checked_question(question), view.shop.settings)
    return see("/ask", answer=number)
