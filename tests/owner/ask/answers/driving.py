"""Answering a plan as it stands, through an orders server in this process."""

from datetime import UTC, date

from counterhand.core.periods import Days
from counterhand.owner.ask.answers.inquiry import Inquiry, Subject
from counterhand.owner.ask.answers.wording import Wording
from counterhand.owner.ask.answers.writing import write_answer
from counterhand.owner.ask.planning.plan import Plan
from counterhand.owner.ask.planning.request import Request
from counterhand.owner.ask.toolbox import Outcome
from counterhand.owner.ask.trace import Trace
from counterhand.owner.mcp_client import content_of, error_of

APRIL, MAY, JUNE = (
    Days(date(2026, month, 1), date(2026, month, last)) for month, last in ((4, 30), (5, 31), (6, 30))
)


def answer(server, want, *ranges, language="en", unused=(), **fields):
    def make_call(tool, arguments):
        result = server.ask("call_tool", tool, arguments)
        return Outcome(error=error_of(result)) if result.is_error else Outcome(content_of(result))

    request = Request(Plan(language=language, want=want, **fields), date(2026, 6, 17), ranges, None, unused)
    trace = Trace(question="", provider="", model="")
    write_answer(Inquiry(request, Wording(language, UTC), make_call, Subject()), trace)
    return trace


def first_line(*arguments, **fields):
    return answer(*arguments, **fields).answer.splitlines()[0]
