"""Plainly worded questions in five languages, which are model-written."""

from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.plain import declined, figures, goods, orders, rankings, several_steps
from counterhand.owner.evals.truth import Truth


def plain_cases(truth: Truth) -> list[Case]:
    kinds = (figures, rankings, orders, goods, several_steps, declined)
    return sorted((case for kind in kinds for case in kind.cases(truth)), key=lambda case: case.id)
