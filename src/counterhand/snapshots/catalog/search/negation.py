"""Taking out of a query what it rules out: "dress not black", "sugar-free gum", "Jacke ohne Kapuze"."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from counterhand.locales import search_words
from counterhand.snapshots.catalog.option_kinds import COLOR_WORDS, SIZE_WORDS, basic_colors
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.query_terms import is_filler
from counterhand.snapshots.catalog.things import goods_in
from counterhand.snapshots.catalog.tokenizer import split_words

_PAUSE = ","
_LONGEST_PHRASE = 3
_PUNCTUATION = re.compile(r"[;:!?()—–]|[,.](?!\d)|\s-\s")
_HYPHEN_BEFORE_FREE = re.compile(r"(?i)(?<=\w)-free\b")


class RuledOut(NamedTuple):
    words: Sequence[str]
    # True for "non-stick pan" and "sugar-free gum", which ask for a product that says so.
    is_claim: bool = False


def read_negations(catalog: CatalogReader, text: str) -> tuple[str, list[RuledOut]]:
    """Return the words for what is wanted, and what is ruled out. Text with no negation is returned as is."""
    words = [word for clause in _PUNCTUATION.split(text) for word in (*split_words(clause), _PAUSE)]
    wanted: list[str] = []
    ruled_out: list[RuledOut] = []
    at = 0
    while at < len(words):
        if (length := _negation_length(words, at)) and (scope := _scope(catalog, words, at + length)):
            runs, end = scope
            _drop_lead_in(catalog, wanted)
            if _is_attribute(catalog, words[at:end], runs, [*wanted, *words[end:]]):
                ruled_out.append(RuledOut(runs[0][:1], is_claim=True))
                end = words.index(runs[0][0], at + length) + 1
            else:
                ruled_out += map(RuledOut, runs)
                end += _length_at(words, end, "around_negation")
            at = end
        elif words[at + 1 : at + 2] == ["free"] and _means_free_of(catalog, text, words, at):
            ruled_out.append(RuledOut([words[at]], is_claim=True))
            at += 2
        else:
            wanted.append(words[at])
            at += 1
    if not ruled_out or catalog.named(text):
        return text, []
    _drop_lead_in(catalog, wanted)
    return " ".join(word for word in wanted if word != _PAUSE), ruled_out


def _drop_lead_in(catalog: CatalogReader, wanted: list[str]) -> None:
    """Take from the end the words that only led up to a negation: "a crankset, as long as it is"."""
    while wanted and not (wanted[-2:-1] and wanted[-2] in SIZE_WORDS):
        starts = range(max(len(wanted) - _LONGEST_PHRASE, 0), len(wanted))
        start = next(
            (at for at in starts if at + _length_at(wanted, at, "around_negation") == len(wanted)), None
        )
        if start is None and _is_content(catalog, wanted[-1]):
            return
        del wanted[-1 if start is None else start :]


def listed_as_ruled_out(texts: Iterable[str]) -> list[RuledOut]:
    """Read the `exclude` argument, whose items may each be a list themselves: "nuts, dairy"."""
    return [RuledOut(words) for text in texts for part in text.split(",") if (words := split_words(part))]


@cache
def _phrases(*names: str) -> dict[str, list[list[str]]]:
    """Return the phrases of these lists by their first words, the longest first."""
    by_first: dict[str, list[list[str]]] = {}
    phrases = (split_words(text) for name in names for text in search_words(name))
    for phrase in sorted(phrases, key=len, reverse=True):
        by_first.setdefault(phrase[0], []).append(phrase)
    return by_first


def _length_at(words: list[str], at: int, *names: str) -> int:
    """Return the number of words in the phrase of these lists that starts here, or else 0."""
    phrases = _phrases(*names).get(words[at], ())
    return next((len(phrase) for phrase in phrases if words[at : at + len(phrase)] == phrase), 0)


def _negation_length(words: list[str], at: int) -> int:
    """The "no" of "No 5" is a number's, and that of "no more than" rules no goods out."""
    if _length_at(words, at, "not_negations") or (words[at] == "no" and words[at + 1][0].isdigit()):
        return 0
    return _length_at(words, at, "lacking", "ruling_out")


def _scope(catalog: CatalogReader, words: list[str], start: int) -> tuple[list[list[str]], int] | None:
    """Return what a negation before `start` rules out, and where that ends: "a hood, fur or wool"."""
    runs: list[list[str]] = []
    scope, at, is_joined = None, start, True
    while run := _next_run(catalog, words, at):
        runs.append(words[run.start : run.stop])
        # A comma goes on with the list only if an "or" follows, unlike that in "not black, size 8".
        if is_joined:
            scope = list(runs), run.stop
        at = run.stop + (words[run.stop] == _PAUSE)
        is_joined = at < len(words) and bool(_length_at(words, at, "joining"))
        if at == run.stop and not is_joined:
            break
        at += is_joined
    return scope


def _next_run(catalog: CatalogReader, words: list[str], start: int) -> range:
    """Return the next words that describe goods, past such words as "made of". A colour stands alone."""
    while start < len(words) and words[start] != _PAUSE and not _negation_length(words, start):
        is_empty = words[start] in (*SIZE_WORDS, *COLOR_WORDS) or catalog.language.is_stop_word(words[start])
        if skipped := _length_at(words, start, "after_negation") or is_empty:
            start += skipped
            continue
        stop, colors = start + 1, basic_colors(catalog.language)
        while catalog.language.main_term(words[stop - 1]) not in colors and _goes_on(catalog, words, stop):
            stop += 1
        return range(start, stop)
    return range(0)


def _goes_on(catalog: CatalogReader, words: list[str], at: int) -> bool:
    is_break = _negation_length(words, at) or _length_at(words, at, "joining", "around_negation")
    return (words[at] == "of" or _is_content(catalog, words[at])) and not is_break


def _is_attribute(
    catalog: CatalogReader, negation: list[str], runs: list[list[str]], others: list[str]
) -> bool:
    """Whether only one word is negated, and the thing wanted follows it: "no leather jacket"."""
    if len(runs) > 1 or (len(runs[0]) < 2 and negation[0] != "non"):
        return negation[0] == "non"
    if negation[0] == "non" or not any(_is_content(catalog, word) for word in others):
        return True
    return negation[0] in ("no", "not") and _names_goods(catalog, runs[0][1:]) > _names_goods(catalog, others)


def _means_free_of(catalog: CatalogReader, text: str, words: list[str], at: int) -> bool:
    """In "eggs free range" and "jacket free shipping", nothing is free of the word before."""
    if not _is_content(catalog, words[at]) or _negation_length(words, at + 1):
        return False
    is_claimed = catalog.frequency(tuple(map(catalog.language.main_term, words[at : at + 2])))
    others = [*words[:at], *words[at + 2 :]]
    return bool(is_claimed or _HYPHEN_BEFORE_FREE.search(text) or _names_goods(catalog, others))


def _names_goods(catalog: CatalogReader, words: Iterable[str]) -> bool:
    return bool(goods_in(list(words), catalog.language))


def _is_content(catalog: CatalogReader, word: str) -> bool:
    return word != _PAUSE and not is_filler(catalog, word)
