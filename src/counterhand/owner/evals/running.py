"""Putting the questions to each model, and skipping the tries that a run has already made."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.text import comma_list, quoted
from counterhand.locales import CODES, language_file
from counterhand.owner.ask.agent.briefing import briefing
from counterhand.owner.ask.agent.conversation import Conversation
from counterhand.owner.ask.asking import watch_orders
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.planned import PlannedConversation
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.translator import Translator, instructions
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.toolbox import Toolbox, open_toolbox
from counterhand.owner.ask.trace import Trace
from counterhand.owner.demo.shop import demo_settings
from counterhand.owner.evals.blind import Blindfolded
from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.questions import NOW
from counterhand.owner.evals.records import EvalRecord, Plan, Run, Way, contestant, digest
from counterhand.owner.evals.shop import build_shop
from counterhand.owner.evals.worded import worded_cases
from counterhand.settings.model import ModelSettings

_NO_LIMIT = {"COUNTERHAND_LIMITS__CALLS_PER_MINUTE": "0"}


class Try(NamedTuple):
    settings: ModelSettings
    way: Way
    case: Case
    repeat: int

    def contestant(self, plan: Plan) -> str:
        return contestant(self.settings.provider, self.settings.name, self.way, plan.is_blind)


def run_plan(
    run: Run, plan: Plan, settings: ModelSettings, on_try: Callable[[int, int, Case, EvalRecord], None]
) -> list[Case]:
    """Gives every case, asked or not. `on_try` hears how many tries are done, of how many."""
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        cases = build_shop(home, plan.seed, is_blind=plan.is_blind)
        serving = partial(open_toolbox, home=home, variables=_NO_LIMIT)
        with (
            serving("orders", flags=["--demo-only", "--now", f"{NOW:%Y-%m-%dT%H:%M:%S}"]) as orders,
            serving("services") as services,
        ):
            cases += worded_cases(orders)
            tries, names = _tries(cases, plan, settings), watch_orders(home, None, demo_settings())().names
            toolboxes = {"orders": Blindfolded(orders) if plan.is_blind else orders, "services": services}
            made = {
                (record.contestant, record.case, record.repeat): record.setup
                for record in run.records()
                if not record.trace.timed_out
            }
            setups = _setups(settings, list(toolboxes.values()))
            expected = {each.contestant(plan): setups[each.way] for each in tries}
            if any(expected.get(who, setup) != setup for (who, *_), setup in made.items()):
                raise CounterhandError(
                    f"The run in {run.folder} was made with other tools or model settings. Start a new one."
                )
            run.start(plan)
            left = [each for each in tries if (each.contestant(plan), each.case.id, each.repeat) not in made]
            for done, each in enumerate(left, len(tries) - len(left) + 1):
                record = EvalRecord(
                    case=each.case.id,
                    repeat=each.repeat,
                    is_blind=plan.is_blind,
                    way=each.way,
                    setup=setups[each.way],
                    trace=_trace(each, toolboxes[each.case.server], names),
                )
                run.save(record)
                on_try(done, len(tries), each.case, record)
    return cases


def _tries(cases: Sequence[Case], plan: Plan, settings: ModelSettings) -> list[Try]:
    # One server's questions stay together, so that a model server can keep their shared beginning.
    chosen = sorted(_chosen(cases, plan), key=lambda case: case.server)
    # A query is only of orders, and has nothing to say without their signals.
    tries = [
        Try(settings.named(name), way, case, repeat)
        for way in plan.ways
        for name in list(dict.fromkeys(plan.models))[: 1 if way == "parser" else None]
        for repeat in range(1, (1 if way == "parser" else plan.repeats) + 1)
        for case in chosen
        if way == "agent" or (case.server == "orders" and not plan.is_blind)
    ]
    if not tries:
        raise CounterhandError("Only the agent is asked about services, or with --blind. Drop --way.")
    return tries


def _trace(attempt: Try, toolbox: Toolbox, names: ShopNames) -> Trace:
    model, case = chat_model(attempt.settings, attempt.repeat), attempt.case
    policy = DataPolicy(model, lambda: "demo")
    conversation: Conversation | PlannedConversation
    if attempt.way == "agent":
        conversation = Conversation(model, toolbox, policy, NOW.date)
    else:
        translator = Translator(model, policy.clear_for_sending) if attempt.way == "plan" else None
        settings = demo_settings().model_copy(update={"model": attempt.settings})
        conversation = PlannedConversation(translator, toolbox, lambda: names, settings, NOW.date)
    traces = [conversation.ask(question) for question in (*case.earlier, case.question)]
    if missing := next((trace.no_model for trace in traces if trace.no_model), None):
        raise CounterhandError(f"{missing} To score what needs no model, pass --way parser.")
    return traces[-1]


def _setups(settings: ModelSettings, toolboxes: Sequence[Toolbox]) -> dict[Way, str]:
    told = [
        (briefing(toolbox.instructions, toolbox.tools, NOW.date()), toolbox.tools) for toolbox in toolboxes
    ]
    options = settings.model_dump(include={"context_tokens", "temperature", "max_steps"})
    words = [language_file(code)["words"] for code in CODES]
    return {
        "agent": digest(told, options),
        "plan": digest(words, instructions(), options),
        "parser": digest(words),
    }


def _chosen(cases: Sequence[Case], plan: Plan) -> list[Case]:
    groups = list(dict.fromkeys(name for case in cases for name in (case.group, case.server)))
    for name in plan.only:
        if name not in groups and all(name != case.id for case in cases):
            ids = comma_list((case.id for case in cases), 45)
            raise CounterhandError(
                f"--only takes {comma_list(groups)} or a question, not {quoted(name)}: {ids}."
            )
    return [case for case in cases if not plan.only or {case.id, case.group, case.server} & set(plan.only)]
