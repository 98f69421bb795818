"""Putting the questions to each model, and skipping the tries that a run has already made."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.text import comma_list, quoted
from counterhand.owner.ask.agent.briefing import briefing
from counterhand.owner.ask.agent.conversation import Conversation
from counterhand.owner.ask.errors import NoSchemaError
from counterhand.owner.ask.models import chat_model
from counterhand.owner.ask.planned import PlannedConversation
from counterhand.owner.ask.planning.examples import every_example
from counterhand.owner.ask.planning.prompt import messages_for
from counterhand.owner.ask.policy import DataPolicy
from counterhand.owner.ask.toolbox import Toolbox, open_toolbox
from counterhand.owner.ask.trace import Trace
from counterhand.owner.demo.shop import demo_settings
from counterhand.owner.evals.blind import Blindfolded
from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.questions import NOW
from counterhand.owner.evals.records import EvalRecord, Plan, Run, Way, contestant, digest
from counterhand.owner.evals.shop import build_shop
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
        # One server's questions stay together, so that a model server can keep their shared beginning.
        chosen = sorted(_chosen(cases, plan), key=lambda case: case.server)
        # A plan is only of orders, and has nothing to say without their signals.
        tries = [
            Try(settings.named(name), way, case, repeat)
            for name in dict.fromkeys(plan.models)
            for way in plan.ways
            for repeat in range(1, plan.repeats + 1)
            for case in chosen
            if way == "agent" or (case.server == "orders" and not plan.is_blind)
        ]
        if not tries:
            raise CounterhandError(
                "Only the agent is asked about services, or with --blind. Drop --way plan."
            )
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
                    trace=_trace(each, toolboxes[each.case.server]),
                )
                run.save(record)
                on_try(done, len(tries), each.case, record)
    return cases


def _trace(attempt: Try, toolbox: Toolbox) -> Trace:
    model, case = chat_model(attempt.settings, attempt.repeat), attempt.case
    policy = DataPolicy(model, lambda: "demo")
    conversation = (
        Conversation(model, toolbox, policy, NOW.date)
        if attempt.way == "agent"
        else PlannedConversation(model, toolbox, policy, demo_settings().shop, NOW.date)
    )
    try:
        return [conversation.ask(question) for question in (*case.earlier, case.question)][-1]
    except NoSchemaError as error:
        # The agent's column is still of use for such a server.
        settings = attempt.settings
        return Trace(
            question=case.question, error=str(error), provider=settings.provider, model=settings.name
        )


def _setups(settings: ModelSettings, toolboxes: Sequence[Toolbox]) -> dict[Way, str]:
    told = [
        (briefing(toolbox.instructions, toolbox.tools, NOW.date()), toolbox.tools) for toolbox in toolboxes
    ]
    options = settings.model_dump(include={"context_tokens", "temperature", "max_steps"})
    planning = (messages_for("", NOW.date(), [], {"want": []}), every_example())
    return {"agent": digest(told, options), "plan": digest(planning, options)}


def _chosen(cases: Sequence[Case], plan: Plan) -> list[Case]:
    groups = list(dict.fromkeys(name for case in cases for name in (case.group, case.server)))
    for name in plan.only:
        if name not in groups and all(name != case.id for case in cases):
            ids = comma_list((case.id for case in cases), 45)
            raise CounterhandError(
                f"--only takes {comma_list(groups)} or a question, not {quoted(name)}: {ids}."
            )
    return [case for case in cases if not plan.only or {case.id, case.group, case.server} & set(plan.only)]
