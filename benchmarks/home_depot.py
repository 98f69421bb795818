"""Home Depot's public relevance set: its titles, its human raters' labels, and the score of a ranking."""

import csv
import io
import math
import random
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_lowercase


class HomeDepot:
    def __init__(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            text = archive.read("train.csv").decode("latin-1")
        self.titles: dict[str, str] = {}
        self.gains: dict[str, dict[str, float]] = defaultdict(dict)
        for row in csv.DictReader(io.StringIO(text, newline="")):
            self.titles[row["product_uid"]] = row["product_title"]
            self.gains[row["search_term"]][row["product_uid"]] = float(row["relevance"]) - 1

    def queries(self, *, for_tuning: bool) -> list[str]:
        """Those whose CRC-32 is even are for tuning, and the odd ones for reporting."""
        return sorted(
            query
            for query, gains in self.gains.items()
            if zlib.crc32(query.encode()) % 2 != for_tuning and len(query) > 1 and any(gains.values())
        )


def ndcg(ranked: Sequence[str], gains: Mapping[str, float]) -> float:
    """At 10. A product that nobody judged counts as irrelevant."""

    def worth(values: Sequence[float]) -> float:
        return sum(value / math.log2(place) for place, value in enumerate(values[:10], 2))

    return worth([gains.get(product, 0) for product in ranked]) / worth(sorted(gains.values(), reverse=True))


def with_typo(query: str) -> str:
    """One letter dropped, added, replaced or swapped, anywhere in a word of four or more. Always the same."""
    chance = random.Random(query)
    if not (words := list(re.finditer("[A-Za-z]{4,}", query))):
        return query
    word = chance.choice(words)
    typo = text = word[0].lower()
    while typo == text:
        at, letter = chance.randrange(len(text)), chance.choice(ascii_lowercase)
        before, here, after = text[:at], text[at], text[at + 1 :]
        typo = before + chance.choice(
            [after, letter + here + after, letter + after, after[:1] + here + after[1:]]
        )
    return query[: word.start()] + typo + query[word.end() :]
