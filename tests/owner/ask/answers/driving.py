"""Answering a query, written in English, through an orders server in this process."""

from datetime import UTC

from counterhand.core.wording import Wording
from counterhand.owner.ask.answers.inquiry import Inquiry
from counterhand.owner.ask.answers.writing import ask_back, write_answer
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.query import UnclearError
from counterhand.owner.ask.toolbox import Outcome
from counterhand.owner.ask.trace import Trace
from counterhand.owner.mcp_client import content_of, error_of
from tests.owner.ask.planning.driving import TODAY, query_of


def answer(server, query, language="en", *, wants_every_row=False, **fields):
    def make_call(tool, arguments):
        result = server.ask("call_tool", tool, arguments)
        return Outcome(error=error_of(result)) if result.is_error else Outcome(content_of(result))

    trace, words = Trace(question="", provider="", model="", **fields), Wording(language, UTC)
    try:
        write_answer(
            Inquiry(query_of(query, shop=ShopNames()), TODAY, words, make_call, wants_every_row), trace
        )
    except UnclearError as error:
        ask_back(error, words, trace)
    return trace


def first_line(server, query):
    return answer(server, query).answer.splitlines()[0]
