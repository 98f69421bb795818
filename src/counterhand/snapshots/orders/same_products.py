"""Guessing which products of two outlets are one, for the owner to confirm."""

from collections import Counter
from collections.abc import Mapping

from rapidfuzz import fuzz, process, utils

# Of 100. A name whose words are all in the other scores 100.
_LEAST_LIKENESS = 85


def likely_same(outlets_by_name: Mapping[str, set[str]]) -> list[tuple[str, str]]:
    """Return pairs of names, the longer first. A marketplace's title is often the shop's name and more."""
    names, pairs = list(outlets_by_name), []
    for name, outlets in outlets_by_name.items():
        alike = process.extract(
            name,
            names,
            scorer=fuzz.token_set_ratio,
            processor=utils.default_process,
            score_cutoff=_LEAST_LIKENESS,
            limit=None,
        )
        shorter = [
            (likeness, len(other), other)
            for other, likeness, _ in alike
            if (len(other), other) < (len(name), name) and outlets.isdisjoint(outlets_by_name[other])
        ]
        if shorter:
            pairs.append((name, max(shorter)[-1]))
    # One word that many names hold, such as "sticker", is a kind of product.
    uses = Counter(shorter for _, shorter in pairs)
    return [(longer, shorter) for longer, shorter in pairs if uses[shorter] == 1 or len(shorter.split()) > 1]
