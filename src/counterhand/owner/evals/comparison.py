"""A run's traces as figures, one set for each model. They are marked afresh each time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import comb
from statistics import fmean, median
from typing import get_args

from pydantic import BaseModel

from counterhand.owner.evals.cases import Case, Group, Marks
from counterhand.owner.evals.records import EvalRecord, Way


class Share(BaseModel):
    right: int
    of: int

    @classmethod
    def among(cls, outcomes: Iterable[bool | None]) -> "Share":
        counted = [outcome for outcome in outcomes if outcome is not None]
        return cls(right=sum(counted), of=len(counted))


class Verdicts(BaseModel):
    right: int
    asked_back: int
    wrong: int

    @classmethod
    def among(cls, marks: Iterable[Marks]) -> "Verdicts":
        counts = Counter(each.verdict for each in marks)
        return cls(right=counts["right"], asked_back=counts["asked back"], wrong=counts["wrong"])


class Miss(BaseModel):
    case: str
    repeat: int
    verdict: str
    faults: list[str]


class ModelScore(BaseModel):
    """Steps, tokens and seconds are means for one try."""

    model: str
    way: Way
    right_tool: Share
    right_arguments: Share
    right_answer: Share
    right_answer_in: dict[Group, Share]
    # For all tries and for each group, how many were right, asked back or declined, and wrong.
    verdicts: dict[str, Verdicts]
    right_language: Share
    # By k: the chance that all of k tries at one question are right.
    pass_k: dict[int, float]
    steps: float
    input_tokens: float
    output_tokens: float
    seconds: float
    median_seconds: float
    misses: list[Miss]


def model_scores(cases: Sequence[Case], records: Iterable[EvalRecord]) -> list[ModelScore]:
    by_id = {case.id: case for case in cases}
    marked: dict[str, list[tuple[EvalRecord, Case, Marks]]] = defaultdict(list)
    for record in records:
        if (case := by_id.get(record.case)) and case.question == record.trace.question:
            marked[record.contestant].append((record, case, case.marks(record.trace)))
    return [_standing(name, marked[name]) for name in sorted(marked)]


def pass_k(tries: Sequence[Sequence[bool]]) -> dict[int, float]:
    """Of n tries with c right, C(c, k) of the C(n, k) ways to pick k are all right."""
    return {
        k: round(fmean(comb(sum(each), k) / comb(len(each), k) for each in tries if len(each) >= k), 4)
        for k in range(1, max(map(len, tries)) + 1)
    }


def _standing(name: str, marked: Sequence[tuple[EvalRecord, Case, Marks]]) -> ModelScore:
    traces = [record.trace for record, _, _ in marked]
    every = [marks for _, _, marks in marked]
    by_case: dict[str, list[bool]] = defaultdict(list)
    for _, case, marks in marked:
        by_case[case.id].append(marks.right_answer)
    return ModelScore(
        model=name,
        way=marked[0][0].way,
        right_tool=Share.among(marks.right_tool for marks in every),
        right_arguments=Share.among(marks.right_arguments for marks in every),
        right_answer=Share.among(marks.right_answer for marks in every),
        right_answer_in={
            group: Share.among(marks.right_answer for _, case, marks in marked if case.group == group)
            for group in get_args(Group)
        },
        verdicts={"all": Verdicts.among(every)}
        | {
            group: Verdicts.among(marks for _, case, marks in marked if case.group == group)
            for group in get_args(Group)
        },
        right_language=Share.among(marks.right_language for marks in every),
        pass_k=pass_k(list(by_case.values())),
        steps=round(fmean(len(trace.steps) for trace in traces), 2),
        input_tokens=round(fmean(trace.input_tokens for trace in traces), 1),
        output_tokens=round(fmean(trace.output_tokens for trace in traces), 1),
        seconds=round(fmean(trace.seconds for trace in traces), 2),
        median_seconds=round(median(trace.seconds for trace in traces), 2),
        misses=[
            Miss(case=case.id, repeat=record.repeat, verdict=marks.verdict, faults=marks.faults)
            for record, case, marks in marked
            if not marks.right_answer
        ],
    )
