"""Answering a query: codes first, then products with every word, then the closest of the rest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.by_code import CodeMatches, code_matches, looks_like_a_sku
from counterhand.snapshots.catalog.search.correction import (
    correct_rare_word,
    correct_unknown_words,
    with_likely_slip,
)
from counterhand.snapshots.catalog.search.exact_matches import exact_matches, exact_page
from counterhand.snapshots.catalog.search.exclusions import exclusion_notes, exclusions_for, with_claims
from counterhand.snapshots.catalog.search.filtering import check_request, label_hint
from counterhand.snapshots.catalog.search.filters import Filters, Sort
from counterhand.snapshots.catalog.search.keyword import Scored, every_product, with_every_word
from counterhand.snapshots.catalog.search.near_matches import near_hits
from counterhand.snapshots.catalog.search.negation import listed_as_ruled_out, read_negations
from counterhand.snapshots.catalog.search.paging import ResultPage
from counterhand.snapshots.catalog.search.query_terms import QueryTerm, parse_query
from counterhand.snapshots.catalog.search.request import SearchRequest
from counterhand.snapshots.catalog.search.shortfall import Shortfall, shortfall
from counterhand.snapshots.catalog.tokenizer import split_words
from counterhand.snapshots.catalog.vocabulary import Correction

# The l of the French "l'été" is no size.
_ELIDED_WORD = re.compile(r"(?i)(?<![\w'’])[lms]['’](?=\w\w)")
_UNSURE_CORRECTION_NOTE = (
    "Nothing matches as typed. These match `corrected_query`, which may be another thing."
)


def search(
    catalog: CatalogReader,
    text: str,
    filters: Filters,
    moment: datetime,
    limit: int,
    offset: int = 0,
    sort: Sort = "relevance",
    *,
    exact_only: bool = False,
) -> ResultPage:
    """With `exact_only`, no word is corrected and nothing fills the page."""
    check_request(catalog, filters, sort)
    text, ruled_out = read_negations(catalog, text)
    exclusions = exclusions_for(catalog, [*listed_as_ruled_out(filters.exclude), *ruled_out])
    query_terms, worded, codes, guesses = _read_and_match(catalog, text, may_correct=not exact_only)
    corrected = _corrected_text(text, guesses, query_terms) if guesses else None
    is_matched = bool(codes.products or len(worded.products))
    ranked_by = query_terms if is_matched or exact_only or guesses else with_likely_slip(catalog, query_terms)
    request = SearchRequest(catalog, corrected or text, ranked_by, filters, sort, moment, exclusions)
    worded, unclaimed = with_claims(worded, exclusions)
    exact = exact_matches(request, codes, worded)
    page = exact_page(request, exact, limit, offset)
    is_explained = page.matched_count or exact_only or unclaimed or not _are_sure(guesses)
    missed = Shortfall() if is_explained else shortfall(request, worded)
    # Near matches after exact ones would break a sorted list's order.
    if len(page.hits) < limit and not (exact_only or (page.matched_count and sort != "relevance")):
        near = near_hits(request, exact, limit - len(page.hits), missed.candidates)
        page = replace(page, hits=page.hits + near)
    if page.hits and not _are_sure(guesses):
        page = ResultPage(
            [replace(hit, match="partial") for hit in page.hits], notes=(_UNSURE_CORRECTION_NOTE,)
        )
    hint = label_hint(catalog, filters) if missed.candidates is None else None
    notes = tuple(filter(None, (*exclusion_notes(exclusions), unclaimed, *missed.notes, *page.notes, hint)))
    return replace(page, corrected_query=corrected, notes=notes, is_lacking=missed.is_lacking)


def _read_and_match(
    catalog: CatalogReader, text: str, *, may_correct: bool
) -> tuple[list[QueryTerm], Scored, CodeMatches, dict[str, Correction]]:
    """Return the terms, what has them all, what the text is a code of, and the typos that were corrected."""
    query_terms = parse_query(catalog, split_words(_ELIDED_WORD.sub("", text)))
    # A query may only rule out, as "nothing black" does.
    worded = with_every_word(catalog, query_terms) if text else every_product(catalog)
    codes = code_matches(
        catalog,
        text,
        has_unknown_word=not all(query_term.spellings for query_term in query_terms),
        has_word_matches=bool(len(worded.products)),
    )
    guesses: dict[str, Correction] = {}
    if may_correct and not (len(worded.products) or (codes.products and looks_like_a_sku(text))):
        guesses = correct_unknown_words(catalog, query_terms)
        if codes.products and not _are_sure(guesses):
            guesses = {}
        if guesses:
            query_terms = _corrected_terms(catalog, query_terms, guesses)
            worded = with_every_word(catalog, query_terms)
        if not (codes.products or len(worded.products)) and (rare := correct_rare_word(catalog, query_terms)):
            guesses, query_terms = rare | guesses, _corrected_terms(catalog, query_terms, rare)
            worded = with_every_word(catalog, query_terms)
    return query_terms, worded, codes, guesses


def _are_sure(guesses: Mapping[str, Correction]) -> bool:
    return all(guess.counts_as_exact for guess in guesses.values())


def _corrected_terms(
    catalog: CatalogReader, query_terms: Sequence[QueryTerm], guesses: Mapping[str, Correction]
) -> list[QueryTerm]:
    words = (guesses[each.word].word if each.word in guesses else each.word for each in query_terms)
    return parse_query(catalog, " ".join(words).split())


def _corrected_text(text: str, guesses: Mapping[str, Correction], query_terms: Sequence[QueryTerm]) -> str:
    """The caller's own text with the corrected words put in."""
    words = [query_term.word for query_term in query_terms]
    replacements = {word: guess.word for word, guess in guesses.items()}
    corrected = re.sub(r"[^\W\d_]+", lambda word: replacements.get(word[0].lower(), word[0]), text)
    return corrected if split_words(corrected) == words else " ".join(words)
