"""Ask: a question in words, its answer, and the query that it was understood as."""

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError
from counterhand.owner.ask.question import checked_question
from counterhand.owner.ask.trace import Trace
from counterhand.owner.console.downloads import csv_download
from counterhand.owner.console.view import View, see
from counterhand.owner.pages.tables import Cell, Link, Table

_EXAMPLES = (
    "What were my best sellers last month?",
    "How do this week's sales compare with last week's?",
    "What should I reorder?",
    "Was anyone charged twice?",
)


async def answer(view: View) -> Response:
    questions, settings = view.shop.questions, view.shop.settings
    trace = {str(number): each for number, each in questions.answers.items()}.get(view.asked("answer"))
    if trace and trace.query and view.asked("format") == "csv":
        whole = await run_in_threadpool(questions.with_every_row, trace.query, settings)
        if not (table := _table(whole, view)):
            raise CounterhandError(whole.error or (whole.answer or "").partition("\n")[0])
        return csv_download(table)
    return view.page(
        "ask.html",
        trace=trace,
        table=trace and _table(trace, view),
        earlier=[(n, each.question) for n, each in reversed(questions.answers.items()) if each is not trace],
        model_state=await run_in_threadpool(questions.model_state, settings),
        model=settings.model,
        examples=_EXAMPLES,
    )


async def ask(view: View) -> Response:
    whole = view.sent("example") or view.sent("query")
    if not (question := whole or view.sent("question")):
        return see("/ask")
    is_new = bool(whole) or not view.sent("follows")
    shop = view.shop
    number = await run_in_threadpool(
        shop.questions.ask, checked_question(question), shop.settings, is_new=is_new
    )
    return see("/ask", answer=number)


def _table(trace: Trace, view: View) -> Table | None:
    if not trace.table:
        return None
    rows = [list(map(Cell, *row)) for row in zip(trace.table.rows, trace.table.numbers, strict=True)]
    links = [Link("Download CSV", view.url(format="csv"))]
    return Table("Answer", "", trace.table.columns, rows, len(rows), links=links)
