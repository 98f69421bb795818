"""A run's folder: one file for each try of each question, which is all that resuming needs."""

import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import write_private
from counterhand.core.text import slug
from counterhand.owner.ask.trace import Trace

# How a question is answered: with no model, with one that restates it where needed, or by the model itself.
Way = Literal["parser", "plan", "agent"]

_PLAN = "run.json"


class Plan(BaseModel):
    """What was last asked of the run."""

    format_version: Literal[1] = 1
    seed: int = 1
    models: list[str] = []
    repeats: int = 1
    is_blind: bool = False
    only: list[str] = []
    # Runs and tries that do not say were made by the agent.
    ways: list[Way] = ["agent"]


class EvalRecord(BaseModel):
    case: str
    repeat: int
    is_blind: bool
    way: Way = "agent"
    # A digest of the instructions, the tools and the model's settings. Tries that differ in it do not mix.
    setup: str
    trace: Trace

    @property
    def contestant(self) -> str:
        return contestant(self.trace.provider, self.trace.model, self.way, self.is_blind)


def contestant(provider: str, model: str, way: Way, is_blind: bool) -> str:
    if way == "parser":
        return "No model"
    how = ", blind" if is_blind else ", agent" if way == "agent" else ""
    return f"{model}{'' if provider == 'ollama' else f' ({provider})'}{how}"


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=vars).encode()).hexdigest()[:16]


def new_folder(home: Path) -> Path:
    return home / "evals" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}"


def latest_folder(home: Path) -> Path:
    if not (plans := sorted(home.glob(f"evals/*/{_PLAN}"))):
        raise CounterhandError(f"There is no run to resume in {home}. Name its folder with --out.")
    return plans[-1].parent


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan: Plan | None = None
        if (folder / _PLAN).exists():
            try:
                self.plan = Plan.model_validate_json((folder / _PLAN).read_bytes())
            except ValidationError:
                raise CounterhandError(f"{folder / _PLAN} is not a run's plan. Pass another --out.") from None

    def start(self, plan: Plan) -> None:
        if self.plan and self.plan.seed != plan.seed:
            raise CounterhandError(
                f"The run in {self.folder} has the seed {self.plan.seed}. Pass another --out."
            )
        self.plan = plan
        _write(self.folder / _PLAN, plan)

    def records(self) -> Iterator[EvalRecord]:
        for path in sorted(self.folder.glob("traces/*/*.json")):
            try:
                yield EvalRecord.model_validate_json(path.read_bytes())
            except ValidationError:
                raise CounterhandError(f"{path} is damaged. Delete it, and that try is made again.") from None

    def save(self, record: EvalRecord) -> None:
        # Two names can share a slug.
        name = f"{slug(record.contestant)[:60]}-{digest(record.contestant)[:6]}"
        _write(self.folder / "traces" / name / f"{record.case}.{record.repeat}.json", record)


def _write(path: Path, content: BaseModel) -> None:
    write_private(path, f"{content.model_dump_json(indent=2)}\n".encode())
