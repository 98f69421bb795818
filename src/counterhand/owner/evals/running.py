"""Putting the questions to each model, and skipping the tries that a run has already made."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.text import comma_list, quoted
from counterhand.owner.ask.briefing import briefing
from counterhand.owner.ask.conversation import Conversation
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.toolbox import Toolbox, open_toolbox
from counterhand.owner.evals.blind import Blindfolded
from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.questions import NOW
from counterhand.owner.evals.records import EvalRecord, Plan, Run, contestant, digest
from counterhand.owner.evals.shop import build_shop
from counterhand.settings.model import ModelSettings

_NO_LIMIT = {"COUNTERHAND_LIMITS__CALLS_PER_MINUTE": "0"}


class Try(NamedTuple):
    settings: ModelSettings
    case: Case
    repeat: int


def run_plan(
    run: Run, plan: Plan, settings: ModelSettings, on_try: Callable[[int, int, Case, EvalRecord], None]
) -> list[Case]:
    """Gives every case, asked or not. `on_try` hears how many tries are done, of how many."""
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        cases = build_shop(home, plan.seed, is_blind=plan.is_blind)
        # One server's questions stay together, so that a model server can keep their shared beginning.
        chosen = sorted(_chosen(cases, plan), key=lambda case: case.server)
        tries = [
            Try(settings.named(name), case, repeat)
            for name in dict.fromkeys(plan.models)
            for repeat in range(1, plan.repeats + 1)
            for case in chosen
        ]
        made = {
            (record.contestant, record.case, record.repeat): record.setup
            for record in run.records()
            if not record.trace.timed_out
        }
        serving = partial(open_toolbox, home=home, variables=_NO_LIMIT)
        with (
            serving("orders", flags=["--demo-only", "--now", f"{NOW:%Y-%m-%dT%H:%M:%S}"]) as orders,
            serving("services") as services,
        ):
            toolboxes = {"orders": Blindfolded(orders) if plan.is_blind else orders, "services": services}
            setup = _setup(settings, list(toolboxes.values()))
            who = {name: contestant(settings.provider, name, plan.is_blind) for name in plan.models}
            if any(key[0] in who.values() and other != setup for key, other in made.items()):
                raise CounterhandError(
                    f"The run in {run.folder} was made with other tools or model settings. Start a new one."
                )
            run.start(plan)
            left = [
                each for each in tries if (who[each.settings.name], each.case.id, each.repeat) not in made
            ]
            for done, (model, case, repeat) in enumerate(left, len(tries) - len(left) + 1):
                conversation = _conversation(model, toolboxes[case.server], repeat)
                *_, trace = map(conversation.ask, [*case.earlier, case.question])
                record = EvalRecord(
                    case=case.id, repeat=repeat, is_blind=plan.is_blind, setup=setup, trace=trace
                )
                run.save(record)
                on_try(done, len(tries), case, record)
    return cases


def _conversation(settings: ModelSettings, toolbox: Toolbox, seed: int) -> Conversation:
    model = chat_model(settings, seed)
    return Conversation(model, toolbox, DataPolicy(model, lambda: "demo"), NOW.date)


def _setup(settings: ModelSettings, toolboxes: Sequence[Toolbox]) -> str:
    told = [
        (briefing(toolbox.instructions, toolbox.tools, NOW.date()), toolbox.tools) for toolbox in toolboxes
    ]
    return digest(told, settings.model_dump(include={"context_tokens", "temperature", "max_steps"}))


def _chosen(cases: Sequence[Case], plan: Plan) -> list[Case]:
    groups = list(dict.fromkeys(name for case in cases for name in (case.group, case.server)))
    for name in plan.only:
        if name not in groups and all(name != case.id for case in cases):
            ids = comma_list((case.id for case in cases), 45)
            raise CounterhandError(
                f"--only takes {comma_list(groups)} or a question, not {quoted(name)}: {ids}."
            )
    return [case for case in cases if not plan.only or {case.id, case.group, case.server} & set(plan.only)]
