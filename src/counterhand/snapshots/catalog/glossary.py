"""A glossary of kinds of goods, in English.

The files in `goods` are model-written. Each line is `NAME, OTHER NAME | NEED; NEED`.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Kind(NamedTuple):
    names: list[str]
    needs: list[str]

    @property
    def phrases(self) -> list[str]:
        return self.names + self.needs


@cache
def kinds_of_goods() -> list[Kind]:
    parts = sorted(files(__package__).joinpath("goods").iterdir(), key=lambda part: part.name)
    lines = (line for part in parts for line in part.read_text("utf-8").splitlines() if line[:1].isalnum())
    return [
        Kind([name.strip() for name in names.split(",")], [need.strip() for need in needs.split(";")])
        for names, needs in (line.split("|") for line in lines)
    ]
