"""`counterhand eval`."""

import json
import shlex
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from counterhand.cli.options import AsJson, Home, shop_home, stop_cleanly_on_sigterm
from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line

if TYPE_CHECKING:
    from counterhand.owner.evals.cases import Case
    from counterhand.owner.evals.comparison import ModelScore, Share, Verdicts
    from counterhand.owner.evals.records import EvalRecord


class WayName(StrEnum):
    PARSER = "parser"
    PLAN = "plan"
    AGENT = "agent"


def evaluate(
    context: typer.Context,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="NAME", help="Repeat it to compare. Default: the setting model.name."
        ),
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(metavar="K", min=1, max=20, help="Tries at each question. Default: 1.")
    ] = None,
    way: Annotated[
        WayName | None,
        typer.Option(help="Score only this way of answering. parser needs no model. Default: all."),
    ] = None,
    blind: Annotated[
        bool, typer.Option("--blind", help="Hide signals, and events that name a cause, from the agent.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="tuning, held-out, incidents, services or one question. Repeatable."
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Of the made-up shop. Default: 1.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the traces. A run that is there is added to.")
    ] = None,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Go on with the latest run, or the one in --out, as it was asked."),
    ] = False,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Score models on questions about a made-up shop."""
    from counterhand.owner.evals.comparison import model_scores
    from counterhand.owner.evals.records import Plan, Run, latest_folder, new_folder
    from counterhand.owner.evals.running import run_plan
    from counterhand.settings.loading import load_settings

    stop_cleanly_on_sigterm()
    home = shop_home(context, home)
    settings = load_settings(home).model
    run = Run(out.expanduser() if out else latest_folder(home) if resume else new_folder(home))
    if resume and not run.plan:
        raise CounterhandError(f"There is no run to resume in {run.folder}.")
    earlier = run.plan or Plan()
    defaults = (
        earlier
        if resume
        else Plan(seed=earlier.seed, models=[settings.name], ways=["parser", "plan", "agent"])
    )
    plan = Plan(
        seed=defaults.seed if seed is None else seed,
        models=[settings.named(name).name for name in models] if models else defaults.models,
        repeats=repeats or defaults.repeats,
        ways=[way.value] if way else defaults.ways,
        is_blind=blind or defaults.is_blind,
        only=[name.strip().lower() for names in only for name in names.split(",")] if only else defaults.only,
    )
    print(
        f"If it stops, go on with: counterhand eval --resume --out {shlex.quote(str(run.folder))}",
        file=sys.stderr,
    )
    compared = model_scores(run_plan(run, plan, settings, _show_attempt), run.records())
    if as_json:
        shown = [score.model_dump(mode="json") for score in compared]
        print(json.dumps({"seed": plan.seed, "path": str(run.folder), "models": shown}, indent=2))
    else:
        _show_table(compared)
        print(f"\nThe traces are in {run.folder / 'traces'}")


def _show_attempt(done: int, total: int, case: "Case", record: "EvalRecord") -> None:
    marks = case.marks(record.trace)
    verdict = "right" if marks.right_answer else f"{marks.verdict}: {'; '.join(marks.faults)}"
    line = f"{done}/{total} {record.contestant} {case.id} ({record.trace.seconds:.0f} s) {verdict}"
    print(clean_line(line), file=sys.stderr, flush=True)


def _show_table(compared: Sequence["ModelScore"]) -> None:
    from counterhand.cli.display import show_columns

    show_columns({score.model: _column(score) for score in compared})


def _column(score: "ModelScore") -> dict[str, str]:
    return {
        "Right tool": _share(score.right_tool),
        "Right arguments": _share(score.right_arguments),
        **{
            heading if group == "all" else f"  {heading.split()[0].lower()}, {group}": _part(
                getattr(counts, name), counts
            )
            for name, heading in (("right", "Right answer"), ("asked_back", "Asked back"), ("wrong", "Wrong"))
            for group, counts in score.verdicts.items()
        },
        "In the question's language": _share(score.right_language),
        "Steps a question": f"{score.steps:.1f}",
        "Tokens read": f"{score.input_tokens:,.0f}",
        "Tokens written": f"{score.output_tokens:,.0f}",
        "Seconds": f"{score.seconds:,.1f}",
        "Seconds, median": f"{score.median_seconds:,.1f}",
        **{f"pass^{k}": f"{chance:.0%}" for k, chance in score.pass_k.items()},
    }


def _part(count: int, counts: "Verdicts") -> str:
    whole = counts.right + counts.asked_back + counts.wrong
    return f"{count}/{whole} {count / whole:4.0%}" if whole else ""


def _share(share: "Share") -> str:
    return f"{share.right}/{share.of} {share.right / share.of:4.0%}" if share.of else ""
