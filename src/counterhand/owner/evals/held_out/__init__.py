"""The held-out questions, which are model-written. Whoever tunes `ask` must not read this package."""

from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.held_out import declined, figures, goods, orders, rankings, several_steps
from counterhand.owner.evals.truth import Truth


def held_out_cases(truth: Truth) -> list[Case]:
    kinds = (figures, rankings, orders, goods, several_steps, declined)
    return sorted((case for kind in kinds for case in kind.cases(truth)), key=lambda case: case.id)
