"""`counterhand ask`."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated

import typer

from counterhand.cli.options import AllowSql, Home, ModelName, ServerName, orders_flags, shop_home
from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, shorten

if TYPE_CHECKING:
    from counterhand.owner.ask.agent.conversation import Conversation
    from counterhand.owner.ask.models.chat import ToolCall
    from counterhand.owner.ask.planned import PlannedConversation

_EXIT_WORDS = ("exit", "quit", "/exit", "/quit", "/bye")


def ask(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[QUESTION]", help="Leave it out to have a conversation.")
    ] = None,
    model: ModelName = None,
    agent: Annotated[
        bool, typer.Option("--agent", help="Let a capable model read the results and write the answer.")
    ] = False,
    allow_sql: AllowSql = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole trace as JSON.")] = False,
    home: Home = None,
) -> None:
    """Ask about your orders. Plain questions need no model."""
    from counterhand.owner.ask.asking import about_orders
    from counterhand.owner.ask.question import checked_question
    from counterhand.settings.loading import load_settings

    question = checked_question(" ".join(words)) if words else None
    home = shop_home(context, home)
    settings = load_settings(home)
    settings.model = settings.model.named(model)
    flags = orders_flags(ServerName.ORDERS, allow_sql=allow_sql)
    with about_orders(home, settings, _show_call, *flags, is_agent=agent or allow_sql) as conversation:
        if question:
            all_answered = _answer(conversation, question, as_json, indent=2)
        else:
            outcomes = [_answer(conversation, each, as_json) for each in _questions()]
            all_answered = all(outcomes) or sys.stdin.isatty()
    if not all_answered:
        raise typer.Exit(1)


def _questions() -> Iterator[str]:
    """Read questions from the keyboard, or one per line from a pipe."""
    lines = map(clean_line, _prompt_for_lines() if sys.stdin.isatty() else sys.stdin)
    return takewhile(lambda line: line.lower() not in _EXIT_WORDS, filter(None, lines))


def _prompt_for_lines() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  It gives input() editing and history.
    print("Ask about your orders. Type exit to leave.", file=sys.stderr)
    with suppress(EOFError):
        while True:
            # input() writes its prompt to stdout, which may be redirected to a file.
            print("\n" if sys.stdout.isatty() else "\n> ", end="", file=sys.stderr, flush=True)
            yield input("> " if sys.stdout.isatty() else "")
    print(file=sys.stderr)


def _answer(
    conversation: "Conversation | PlannedConversation",
    question: str,
    as_json: bool,
    indent: int | None = None,
) -> bool:
    from counterhand.cli import display

    try:
        with display.waiting("Working on it"):
            trace = conversation.ask(question)
    except CounterhandError as error:
        # A model server that failed once may answer the next question.
        print(f"Error: {error}", file=sys.stderr)
        return False
    if as_json:
        print(json.dumps(trace.model_dump(mode="json"), indent=indent), flush=True)
    elif trace.answer:
        print(trace.answer, flush=True)
    display.warn(trace.warnings)
    if trace.no_model:
        display.warn([f"A model would understand more wordings. {trace.no_model}"])
    if trace.error:
        print(f"Error: {trace.error}", file=sys.stderr)
    return trace.error is None


def _show_call(call: "ToolCall") -> None:
    line = clean_line(f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}")
    print(f"→ {shorten(line, 300)}", file=sys.stderr, flush=True)
