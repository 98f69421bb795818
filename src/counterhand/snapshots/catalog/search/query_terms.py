"""Parsing a query into terms, each with the variant forms that match it."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from inflection import pluralize, singularize
from tantivy import Query

from counterhand.snapshots.catalog.index_queries import any_of, boolean_query, phrase, with_score
from counterhand.snapshots.catalog.option_kinds import COLOR_WORDS, SIZE_WORDS
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.synonyms import Spelling
from counterhand.snapshots.catalog.tokenizer import dimensions, is_unspaced

# Conversational words that do not describe the product.
_FILLER_WORDS = frozenset(
    {
        *("i", "me", "my", "we", "you", "your", "do", "would", "could", "what", "any", "some", "please"),
        *("need", "want", "like", "looking", "find", "show", "buy", "have", "sell"),
        *("anything", "something", "just", "thats", "from"),
    }
)
_PREPOSITIONS = ("for", "with", "without", "in", "size")
_PARTICLES = "的和与之のをにはがとでもへや의을를은는"
_LONGEST_COMPOUND = 24
_COMPOUNDING_LANGUAGES = ("da", "de", "fi", "hu", "nb", "nl", "nn", "no", "sv")


@dataclass(slots=True, eq=False)
class QueryTerm:
    word: str
    # The word's variant forms that occur in the catalog.
    spellings: list[Spelling]
    # Whether a product must have it to be an exact match.
    is_required: bool
    is_unit: bool
    # Inverse document frequency: rarer words weigh more.
    weight: float
    # For a unit, the forms of the number that must precede it.
    after: Sequence[Spelling] = ((),)

    def phrases(self) -> list[Spelling]:
        return [before + spelling for before in self.after for spelling in self.spellings]

    def frequency(self, catalog: CatalogReader) -> int:
        """No more products than this have the word."""
        return sum(map(catalog.frequency, self.spellings))

    def query(self, catalog: CatalogReader, among: Query | None = None) -> Query:
        """`among` is a query that the caller also requires. Giving it changes no match or score.

        Without it, tantivy looks for each of several phrases in every product: "4 ft" in all that have a 4.
        """
        phrases = self.phrases()
        queries = [phrase(catalog.schema, "text", each) for each in phrases]
        if len(queries) == 1:
            return queries[0]
        return any_of(
            boolean_query(must=[query, with_score(0, among)]) if among and len(each) > 1 else query
            for each, query in zip(phrases, queries, strict=True)
        )


def queries_for_all(catalog: CatalogReader, query_terms: Collection[QueryTerm]) -> list[Query]:
    """Return a query for each term, for a search that requires them all."""
    rarest = min(query_terms, key=lambda each: (each.is_unit, each.frequency(catalog)))
    among = rarest.query(catalog)
    return [among if each is rarest else each.query(catalog, among) for each in query_terms]


def parse_query(catalog: CatalogReader, words: list[str]) -> list[QueryTerm]:
    terms = list(map(catalog.language.main_term, words))
    spellings: list[list[Spelling]] = [
        [*own_spellings(catalog, word), *_other_forms(catalog, word), *_compound_splits(catalog, word)]
        for word in words
    ]
    units = {
        at
        for at in range(1, len(words))
        if words[at - 1][0].isdigit() and catalog.synonyms.of_unit(terms[at])
    }
    for at in units:
        spellings[at] += catalog.synonyms.of_unit(terms[at])
    for run, others in (*catalog.synonyms.within(terms), *_compound_joins(catalog, words)):
        for at in set(run) - units:
            spellings[at] += others
    query_terms: list[QueryTerm] = []
    for at, word in enumerate(words):
        known = [spelling for spelling in dict.fromkeys(spellings[at]) if catalog.frequency(spelling)]
        is_required = not is_filler(catalog, word) and words[at : at + 2] not in (
            ["can", "you"],
            ["can", "i"],
        )
        query_term = QueryTerm(word, known, is_required, at in units, rarity_weight(catalog, known))
        if query_term.is_unit:
            query_term.after = query_terms[-1].spellings
            # The `in` of "size 10 in black" and "2 in 1" does not mean inches.
            is_measure = is_required or at == len(words) - 1
            if not is_measure and "size" not in words[:at] and not words[at + 1][0].isdigit():
                is_measure = any(map(catalog.frequency, query_term.phrases()))
            query_term.is_required = is_measure and word not in ("x", "by")
        query_terms.append(query_term)
    _make_cross_word_bigrams_optional(query_terms)
    for before, query_term in pairwise(query_terms):
        # In French and Spanish, the letters of sizes are stop words.
        query_term.is_required |= before.word in SIZE_WORDS and query_term.word in ("s", "m", "l")
    # A final single letter is part of a name, as in "vitamin a".
    if query_terms and len(words[-1]) == 1 and not query_terms[-1].is_unit and words[-1].isascii():
        query_terms[-1].is_required = True
    if not any(query_term.is_required for query_term in query_terms):
        for query_term in query_terms:
            query_term.is_required = True
    return query_terms


def head_noun(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> tuple[QueryTerm | None, bool]:
    """Return the head noun, and whether a prepositional phrase follows it. English only.

    In "a wool sweater for winter", the head noun is "sweater".
    """
    if catalog.language.code != "en":
        return None, False
    noun = None
    for before, query_term in zip([None, *query_terms], query_terms, strict=False):
        if noun and query_term.word in _PREPOSITIONS and not (before and before.word[0].isdigit()):
            return noun, True
        if query_term.is_required and not query_term.is_unit and query_term.word[1:].isalpha():
            noun = query_term
    return noun, False


def stated_sizes(query_terms: Sequence[QueryTerm]) -> list[QueryTerm]:
    """Return the numbers that follow a word for size, but for measures: "queen size 8 inch mattress"."""
    return [
        number
        for before, number, after in zip(query_terms, query_terms[1:], [*query_terms[2:], None], strict=False)
        if before.word in SIZE_WORDS
        and number.word[0].isdigit()
        and not (after and after.is_unit and after.is_required)
    ]


def query_dimensions(query_terms: Sequence[QueryTerm]) -> list[str]:
    return dimensions([query_term.word for query_term in query_terms])


def rarity_weight(catalog: CatalogReader, spellings: Sequence[Spelling]) -> float:
    products = catalog.searcher.num_docs + 1
    return math.log(1 + products / (sum(map(catalog.frequency, spellings)) or products))


def own_spellings(catalog: CatalogReader, word: str) -> list[Spelling]:
    return [(term,) for term in catalog.language.terms(word)]


def _other_forms(catalog: CatalogReader, word: str) -> list[Spelling]:
    """Return what a stemmer misses: `knife` for "knives", and in German `Wanderschuhe` for "Schuhe"."""
    language = catalog.language
    if language.code == "en":
        forms = [form for form in _singular_and_plural(word) if catalog.vocabulary.is_prominent(form)]
        # A client says "frizzy" where a salon writes "frizz". Among goods, "party" would find parts.
        forms += [word[:-1]] if not catalog.has_goods and len(word) > 4 and word.endswith("y") else []
    elif language.code in _COMPOUNDING_LANGUAGES:
        forms = catalog.vocabulary.compounds_of(word, language)
    else:
        forms = []
    return [(language.main_term(form),) for form in forms]


@lru_cache(maxsize=10_000)
def _singular_and_plural(word: str) -> set[str]:
    """Return those that are not made by adding or dropping an s."""
    return {singularize(word), pluralize(word)} - {word, f"{word}s", word.removesuffix("s")}


def _compound_splits(catalog: CatalogReader, word: str) -> Iterator[Spelling]:
    """Split a compound, so `icemaker` matches "ice maker" and `tshirt` "T-shirt". `shoes` is not `shoe s`."""
    if word.isalpha() and len(word) <= _LONGEST_COMPOUND and not is_unspaced(word):
        term = catalog.language.main_term
        for at in range(1, len(word) - 1):
            first, second = word[:at], word[at:]
            if (
                (at > 2 or len(second) > 3)
                and catalog.frequency((term(second),))
                and not is_filler(catalog, first)
            ):
                yield term(first), term(second)


def _compound_joins(catalog: CatalogReader, words: Sequence[str]) -> Iterator[tuple[range, list[Spelling]]]:
    """Join adjacent words, so that `bath tub` matches "bathtub"."""
    for at in range(len(words) - 1):
        first, second = words[at : at + 2]
        if (first + second).isalpha() and len(second) > 1 and not is_unspaced(first):
            yield range(at, at + 2), own_spellings(catalog, first + second)


def is_filler(catalog: CatalogReader, word: str) -> bool:
    if catalog.has_goods and (word in SIZE_WORDS or word in COLOR_WORDS):
        return True
    return catalog.language.is_stop_word(word) or (word in _FILLER_WORDS and catalog.language.code == "en")


def _make_cross_word_bigrams_optional(query_terms: list[QueryTerm]) -> None:
    """In scripts without spaces, a rare bigram may span two words, so it is not required."""
    bigrams = [query_term for query_term in query_terms if is_unspaced(query_term.word)]
    accounted_for = set(_PARTICLES).union(
        *(query_term.word for query_term in bigrams if query_term.spellings)
    )
    for query_term in bigrams:
        if not query_term.spellings and accounted_for.issuperset(query_term.word):
            query_term.is_required = False
    for before, query_term, after in zip(bigrams, bigrams[1:], bigrams[2:], strict=False):
        is_between = before.is_required and before.word[1:] + after.word[:1] == query_term.word
        if (
            is_between
            and before.spellings
            and after.spellings
            and query_term.weight > max(before.weight, after.weight)
        ):
            query_term.is_required = False
