"""Questions with their plans. Some stand in every prompt, and others are picked for their likeness."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from counterhand.owner.ask.folding import folded
from counterhand.owner.ask.planning.plan import Plan

# Each costs a model on two cores about two seconds to read.
_NEAREST = 3


class Example(NamedTuple):
    question: str
    plan: dict[str, Any]

    @property
    def is_general(self) -> bool:
        """Whether it has only words of its own language, and no names."""
        return not self.plan.keys() & {"product", "promo_code", "text"}


@cache
def _sections() -> dict[str, list[Example]]:
    sections = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
    return {
        name: [
            Example(question, Plan(language=language, **entry["plan"]).given())
            for entry in entries
            for language, questions in entry.items()
            if language != "plan"
            for question in questions.split(" | ")
        ]
        for name, entries in sections.items()
    }


def standing_examples() -> list[Example]:
    return _sections()["standing"]


def every_example() -> list[Example]:
    return [example for examples in _sections().values() for example in examples]


def nearest_examples(question: str, wants: Collection[str], least_likeness: float = 0.15) -> list[Example]:
    """The likest comes last, next to the question."""
    wanted = _vector(question)
    scored = [
        (sum(weight * vector.get(gram, 0) for gram, weight in wanted.items()), example)
        for example, vector in _vectors()
        if example.plan["want"] in wants
    ]
    scored.sort(key=lambda pair: pair[0])
    return [example for likeness, example in scored[-_NEAREST:] if likeness >= least_likeness]


def _grams(text: str) -> set[str]:
    """Runs of letters, which survive a typo or another ending. Any number is like any other."""
    words = re.findall(r"[^\W\d]+|#", re.sub(r"\d{3,}", " # ", folded(text)))
    return {f" {word} "[at : at + size] for word in words for size in (3, 4) for at in range(len(word))}


@cache
def _rarity() -> dict[str, float]:
    counts = Counter(gram for example in every_example() for gram in _grams(example.question))
    return {gram: math.log(len(every_example()) / count) for gram, count in counts.items()}


def _vector(text: str) -> dict[str, float]:
    weights = {gram: _rarity()[gram] for gram in _grams(text) if gram in _rarity()}
    length = math.hypot(*weights.values()) or 1
    return {gram: weight / length for gram, weight in weights.items()}


@cache
def _vectors() -> list[tuple[Example, dict[str, float]]]:
    return [(example, _vector(example.question)) for example in every_example()]
