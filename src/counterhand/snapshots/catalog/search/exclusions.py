"""Leaving out the products and variants that have what a shopper ruled out."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from tantivy import Query

from counterhand.core.errors import RequestError
from counterhand.core.text import comma_list, quoted
from counterhand.snapshots.catalog.dictionary import is_real_word
from counterhand.snapshots.catalog.index_queries import any_of, boolean_query, phrase, term
from counterhand.snapshots.catalog.offers.table import Floats, Numbers, Selection
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.keyword import NO_MATCHES, Scored, matches
from counterhand.snapshots.catalog.search.negation import RuledOut
from counterhand.snapshots.catalog.search.option_words import has_word, option_words
from counterhand.snapshots.catalog.search.query_terms import QueryTerm, parse_query
from counterhand.snapshots.catalog.things import names_no_thing

# The most words that one search rules out. Each costs a pass over the products that have it.
MAX_EXCLUSIONS = 20
# In English, a shorter word starts too many others: fur, furniture.
_SHORTEST_START, _SHORTEST_START_IN_ENGLISH = 3, 4


class Exclusion:
    """One word that is ruled out. Longer words count too: "nuts" rules out walnuts, and "hood" a hoodie."""

    def __init__(self, catalog: CatalogReader, query_term: QueryTerm, *, is_claim: bool) -> None:
        self._catalog, self._query_term = catalog, query_term
        self.word, self.is_claim = query_term.word, is_claim

    @cached_property
    def denying(self) -> Numbers:
        """The products that say that they have none."""
        return matches(self._catalog, self._is_denied()).products

    @cached_property
    def mentioning(self) -> Numbers:
        """The products that have the word anywhere, and do not deny it."""
        return self._mentioning_in("text")

    def applied_to(self, offers: Selection) -> Selection:
        """Where only some of a product's variants have the word, the others stay: a dress in black or red."""
        catalog = self._catalog
        is_out = np.isin(offers.owners, self.mentioning)
        if option_word := next(iter(option_words(catalog, [self._query_term])), None):
            every_offer = catalog.offers.of_products(offers.products)
            with_word = every_offer.where(has_word(every_offer, option_word))
            by_variant = np.setdiff1d(with_word.products, self._naming)
            is_out &= ~np.isin(offers.owners, by_variant) | np.isin(offers.rows, with_word.rows)
        return offers.where(~is_out)

    @cached_property
    def _naming(self) -> Numbers:
        return self._mentioning_in("name")

    def _mentioning_in(self, field: str) -> Numbers:
        schema, language = self._catalog.schema, self._catalog.language
        forms = [
            phrase(schema, field, each)
            for each in self._query_term.spellings
            if field == "text" or not each[1:]
        ]
        shortest = _SHORTEST_START_IN_ENGLISH if language.code == "en" else _SHORTEST_START
        # A term of letters alone holds no syntax of a regular expression.
        if (own := language.main_term(self.word)).isalpha() and len(own) >= _SHORTEST_START:
            forms.append(
                Query.regex_query(schema, field, f".{{3,}}{own}|{own}{'.*' * (len(own) >= shortest)}")
            )
        query = boolean_query(must=[any_of(forms)], must_not=[self._is_denied()])
        return matches(self._catalog, query).products

    def _is_denied(self) -> Query:
        terms = {
            self._catalog.language.main_term(self.word),
            *(each[-1] for each in self._query_term.spellings),
        }
        return any_of(term(self._catalog.schema, "denied", text) for text in terms)


def exclusions_for(catalog: CatalogReader, ruled_out: Iterable[RuledOut]) -> list[Exclusion]:
    by_word = {
        query_term.word: Exclusion(catalog, query_term, is_claim=each.is_claim)
        for each in ruled_out
        for query_term in _telling_terms(catalog, each.words)
    }
    if len(by_word) > MAX_EXCLUSIONS:
        raise RequestError(f"At most {MAX_EXCLUSIONS} words can be ruled out. Call again with fewer.")
    return list(by_word.values())


def without(offers: Selection, exclusions: Iterable[Exclusion]) -> Selection:
    for exclusion in exclusions:
        offers = exclusion.applied_to(offers)
    return offers


def clearness(products: Numbers, exclusions: Iterable[Exclusion]) -> Floats:
    """Score how clearly products lack the words: best if they say so, worst if another variant has one."""
    scores = np.zeros(len(products))
    for each in exclusions:
        scores += np.isin(products, each.denying)
        scores -= np.isin(products, each.mentioning)
    return scores


def with_claims(worded: Scored, exclusions: Iterable[Exclusion]) -> tuple[Scored, str | None]:
    """Keep the products that make each claim, such as "sugar-free", and return a note if none does.

    Saying nothing is enough where other such products state the word: a bag that is of leather says so.
    """
    for each in exclusions:
        if each.is_claim and len(worded.products):
            if len((denying := worded.among(each.denying)).products):
                worded = denying
            elif not len(worded.among(each.mentioning).products):
                return NO_MATCHES, f"No such product says whether it has {quoted(each.word)}."
    return worded, None


def exclusion_notes(exclusions: Sequence[Exclusion]) -> list[str]:
    if not exclusions:
        return []
    return [
        f"Read as: without {comma_list(quoted(each.word) for each in exclusions)}. What mentions that is "
        f"left "
        "out, unless it says that it has none. Leaving a word out is no promise about allergens or "
        "materials, "
        "so the shopper should check with the shop."
    ]


def _telling_terms(catalog: CatalogReader, words: Sequence[str]) -> list[QueryTerm]:
    """Of a leading phrase that products have, such as "faux leather", the rarest word stands for all."""
    words = [_corrected(catalog, each) for each in parse_query(catalog, list(words))]
    query_terms = parse_query(catalog, words)
    terms = tuple(map(catalog.language.main_term, words))
    length = next((stop for stop in range(len(terms), 1, -1) if catalog.frequency(terms[:stop])), 0)
    required = [each for each in query_terms[: length or None] if each.is_required and not each.is_unit]
    if not length:
        return required
    rarest = sorted(required, key=lambda each: each.weight)[-1:]
    # In "no down filling", it is the material that is ruled out, however common.
    return [*rarest, *(each for each in required[:1] if names_no_thing([each.word]))]


def _corrected(catalog: CatalogReader, query_term: QueryTerm) -> str:
    """Even an unsure guess is taken, since leaving too much out does less harm than too little."""
    if query_term.spellings or is_real_word(query_term.word, catalog.language.code):
        return query_term.word
    return next((guess.word for guess in catalog.vocabulary.one_edit_from(query_term.word)), query_term.word)
