"""The thing that a query asks for, and the condition that a product is that thing."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tantivy import Query

from counterhand.snapshots.catalog.dictionary import is_countable, may_be_a_noun
from counterhand.snapshots.catalog.glossary import kinds_of_goods
from counterhand.snapshots.catalog.index_queries import any_of, boolean_query, phrase, term
from counterhand.snapshots.catalog.offers import keys
from counterhand.snapshots.catalog.option_kinds import basic_colors
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.query_terms import QueryTerm, parse_query
from counterhand.snapshots.catalog.synonyms import Spelling
from counterhand.snapshots.catalog.things import HEAD_COMES_FIRST, PREPOSITIONS, goods_in, names_no_thing
from counterhand.snapshots.catalog.tokenizer import Language, is_unspaced, split_words


class WantedThing(NamedTuple):
    # The query's words for it, such as "dog food". The noun is the last.
    query_terms: Sequence[QueryTerm]
    # It matches the products that are this thing.
    condition: Query
    # Whether the glossary of goods has it.
    is_known: bool

    @property
    def name(self) -> str:
        return " ".join(each.word for each in self.query_terms)


def wanted_thing(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> WantedThing | None:
    """None means that the query names no thing, but only a brand, a material or a quality."""
    language, head = catalog.language, _before_qualifier(catalog, query_terms)
    words = [each.word for each in head]
    if (
        not head
        or not catalog.has_goods
        or catalog.offers.has_key("brand", keys.whole(" ".join(words), language))
    ):
        return None
    # The "can" of "which socks can I get" is no thing.
    words = [each.word if each.is_required or each.word == "of" else "" for each in head]
    if goods := goods_in(words, language):
        named = head[goods.start : goods.stop]
        if names_no_thing(words[goods.start : goods.stop]):
            return None
        kinds = [_is_of_kind(catalog, named, head[: goods.start])]
        # With a number after it, the last noun may only be the model that fits: "case iphone 15".
        is_numbered = "".join(words[goods.stop :])[:1].isdigit()
        if is_numbered and (earlier := goods_in(words[: goods.start], language)):
            kinds.append(_is_of_kind(catalog, head[earlier.start : earlier.stop]))
        return WantedThing(named, any_of(kinds), is_known=True)
    colors = basic_colors(language)
    nouns = [
        each
        for each in head
        if each.is_required and not each.is_unit and each.word[1:].isalpha() and not is_unspaced(each.word)
        if language.main_term(each.word) not in colors
    ]
    if not nouns:
        return None
    noun = nouns[0 if language.code in HEAD_COMES_FIRST else -1]
    if language.code == "en" and not _names_a_thing(catalog, noun.word):
        return None
    # The glossary lacks this thing, so any mention outside a description counts. Where there is no glossary,
    # the noun may be another of the words, as in "Jacke wasserdicht".
    others = [_has(catalog, each, "things") for each in nouns] if language.code != "en" else []
    is_named = any_of([_has(catalog, noun, "name", "labels"), *others])
    return WantedThing([noun], _narrowed(catalog, is_named, [noun], head[: head.index(noun)]), is_known=False)


def other_name(catalog: CatalogReader, thing: WantedThing) -> str | None:
    """Return the name under which the shop does list this kind of goods: "sweater" for "jumper"."""
    terms = tuple(catalog.language.main_terms(thing.name))
    for names in _names_by_kind(catalog.language):
        for name in names.values() if terms in names else ():
            if catalog.has_match(_is_of_kind(catalog, parse_query(catalog, split_words(name)))):
                return name
    return None


def _before_qualifier(catalog: CatalogReader, query_terms: Sequence[QueryTerm]) -> Sequence[QueryTerm]:
    """Return "a wool sweater" for "a wool sweater for winter"."""
    has_noun, language = False, catalog.language
    for at, each in enumerate(query_terms):
        is_break = each.word in PREPOSITIONS if language.code == "en" else language.is_stop_word(each.word)
        if has_noun and is_break and not each.is_unit:
            return query_terms[:at]
        has_noun |= each.is_required
    return query_terms


def _names_a_thing(catalog: CatalogReader, word: str) -> bool:
    """A word that cannot be counted is a quality if the shop has it in some name or label: "houndstooth"."""
    if names_no_thing([word]):
        return False
    return is_countable(word) or (may_be_a_noun(word) and not catalog.vocabulary.is_prominent(word))


def _is_of_kind(
    catalog: CatalogReader, named: Sequence[QueryTerm], before: Sequence[QueryTerm] = ()
) -> Query:
    """An "electric bike" is a kind of its own. "Electric" in a bike's description does not make it one."""
    is_the_noun = _has(catalog, named[-1], "things")
    if not named[1:]:
        return _narrowed(catalog, is_the_noun, named, before)
    if tuple(catalog.language.main_term(each.word) for each in named) in _names_for_the_noun_alone(
        catalog.language
    ):
        return is_the_noun
    return boolean_query(must=[is_the_noun, _is_called(catalog, named)])


def _narrowed(
    catalog: CatalogReader, condition: Query, named: Sequence[QueryTerm], before: Sequence[QueryTerm]
) -> Query:
    """Another thing's name before the noun makes a kind of its own too: "house shoes"."""
    if catalog.language.code == "en" and before and (last := before[-1]).is_required and not last.is_unit:
        is_color = catalog.language.main_term(last.word) in basic_colors(catalog.language)
        if is_countable(last.word) and not is_color and not names_no_thing([last.word]):
            return boolean_query(must=[condition, _is_called(catalog, [last, *named])])
    return condition


def _is_called(catalog: CatalogReader, named: Sequence[QueryTerm]) -> Query:
    """Either the words stand together, or those before the noun are outside the description."""
    is_labelled = boolean_query(must=[_has(catalog, each, "name", "labels") for each in named[:-1]])
    terms = [catalog.language.main_term(each.word) for each in named]
    return any_of([is_labelled, phrase(catalog.schema, "text", terms)])


@lru_cache(maxsize=2)
def _names_by_kind(language: Language) -> list[dict[Spelling, str]]:
    """Return each kind's names, by their terms."""
    kinds = kinds_of_goods() if language.code == "en" else ()
    return [{tuple(language.main_terms(name)): name for name in kind.names} for kind in kinds]


@lru_cache(maxsize=2)
def _names_for_the_noun_alone(language: Language) -> frozenset[Spelling]:
    """Return the terms of such names as "coffee mug", whose kind is also called just "mug"."""
    return frozenset(name for names in _names_by_kind(language) for name in names if name[-1:] in names)


def _has(catalog: CatalogReader, query_term: QueryTerm, *fields: str) -> Query:
    return any_of(term(catalog.schema, field, each[-1]) for field in fields for each in query_term.spellings)
