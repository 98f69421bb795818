"""Which products are of each of the glossary's kinds of goods."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from counterhand.snapshots.catalog.glossary import kinds_of_goods
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.offers.keys import listed_things
from counterhand.snapshots.catalog.offers.table import Floats
from counterhand.snapshots.catalog.things import head_terms
from counterhand.snapshots.catalog.tokenizer import Language

_LONGEST_NAME = 4
_BATCH = 2000


class _Evidence(NamedTuple):
    # The least cosine between the product and the kind. It tells a golf tee from a T-shirt.
    least_cosine: float
    weight: float


# The product's name or category ends in the kind's name, or only in its last word, or has it elsewhere.
_IS_NAMED = _Evidence(0.2, 1.0)
_HAS_SAME_NOUN = _Evidence(0.45, 0.95)
_MENTIONS = _Evidence(0.3, 0.7)
# No word is shared, as in a catalog in another language.
_READS_ALIKE = _Evidence(0.6, 0.85)


def members(
    products: Sequence[Product], product_vectors: Floats, kind_vectors: Floats, language: Language
) -> list[tuple[int, int, float]]:
    """Return (kind, product ID, weight) in rising order. `product_vectors` is indexed by product ID."""
    evidence_in, found = lru_cache(maxsize=4096)(_Names(language).evidence_in), []
    for first in range(0, len(products), _BATCH):
        batch = product_vectors[first + 1 : first + 1 + _BATCH] @ kind_vectors.T
        for number, cosines in enumerate(batch, first + 1):
            product = products[number - 1]
            labels = [product.name, *(thing for path in product.categories for thing in listed_things(path))]
            alike = np.flatnonzero(cosines >= _READS_ALIKE.least_cosine).tolist()
            weights = dict.fromkeys(alike, _READS_ALIKE.weight)
            for kind, evidence in (each for label in labels for each in evidence_in(label)):
                if cosines[kind] >= evidence.least_cosine:
                    weights[kind] = max(weights.get(kind, 0), evidence.weight)
            found += [(kind, number, weight) for kind, weight in weights.items()]
    return sorted(found)


class _Names:
    """The kinds, by the terms of their names."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._by_name: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self._by_noun: dict[str, set[int]] = defaultdict(set)
        for number, kind in enumerate(kinds_of_goods() if language.code == "en" else ()):
            for terms in map(language.main_terms, kind.names):
                self._by_name[tuple(terms)].add(number)
                self._by_noun[terms[-1]].add(number)

    def evidence_in(self, label: str) -> list[tuple[int, _Evidence]]:
        noun = next(iter(head_terms(label, self._language)), "")
        return [
            *((kind, _HAS_SAME_NOUN) for kind in self._by_noun.get(noun, ())),
            *(
                (kind, _IS_NAMED if run[-1] == noun else _MENTIONS)
                for run in _runs(self._language.main_terms(label))
                for kind in self._by_name.get(run, ())
            ),
        ]


def _runs(terms: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for start in range(len(terms)):
        for stop in range(start + 1, min(start + _LONGEST_NAME, len(terms)) + 1):
            yield tuple(terms[start:stop])
