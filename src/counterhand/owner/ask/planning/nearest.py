"""The queries to offer for a text that is none."""

from collections.abc import Callable

from counterhand.owner.ask.planning.folding import WORD, folded
from counterhand.owner.ask.planning.lexicon import lexicon
from counterhand.owner.ask.planning.query import REFUSALS, Query, UnclearError
from counterhand.owner.ask.planning.scanning import Scan

# Of 100. "prodcuts" is 88 like "products".
_LEAST_LIKENESS = 80


def nearest_queries(text: str, scan: Callable[[str], Scan], parse: Callable[[Scan], Query]) -> list[Query]:
    """Try the text with its unplaced words respelled, and then without them."""
    from rapidfuzz import fuzz, process  # Most questions are understood, and are answered sooner without it.

    found = scan(text)
    unplaced = " ".join(found.unplaced).split()
    known = sorted(word for word in lexicon(found.language).words if not word.endswith("*"))

    def respelled(word: str) -> str:
        near = word in unplaced and process.extractOne(
            folded(word), known, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        return near[0] if near else word

    try:
        corrected = scan(WORD.sub(lambda match: respelled(match[0]), text))
        nearest = [parse(found._replace(unplaced=[]) if corrected.unplaced else corrected)]
    except UnclearError as error:
        nearest = error.nearest
    return [each for each in nearest if each.subject not in REFUSALS]
