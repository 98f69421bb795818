"""Finding the passages that answer a question. A shop has few pages, so they are indexed in memory."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tantivy import Document, Index, Query, SchemaBuilder

from counterhand.locales import search_words
from counterhand.settings.loading import Settings
from counterhand.snapshots.catalog.dictionary import is_real_word
from counterhand.snapshots.catalog.index_queries import any_of, count_of, phrase, term
from counterhand.snapshots.catalog.synonyms import Synonyms
from counterhand.snapshots.catalog.tokenizer import shared_language, split_words
from counterhand.snapshots.manifest import Manifest
from counterhand.snapshots.pages.model import open_pages
from counterhand.snapshots.pages.passages import Passage, passages_of
from counterhand.snapshots.pages.topics import topics_in

_HEADING_WEIGHT = 2
_SHORTEST_TYPO = 5
_LINK_ADDRESS = re.compile(r"\]\([^)\s]*\)")


class FoundPassage(NamedTuple):
    passage: Passage
    # Whether its heading or its page's title is about the query, and not only its text.
    is_titled: bool
    has_every_word: bool


class PageSearch:
    def __init__(self, folder: Path, manifest: Manifest, settings: Settings) -> None:
        self.pages = open_pages(folder, manifest)
        self._language = shared_language(settings.shop.language)
        self._synonyms = Synonyms(self._language, settings.catalog.synonyms)

    def search(self, query: str, limit: int) -> tuple[list[FoundPassage], int]:
        """Return the best passages with a word or the topic of the query, and how many have any."""
        words, topics = self._content_words(query), {f"topic:{topic}" for topic in topics_in(query)}
        searcher, terms = self._index.searcher(), {self._language.main_term(word) for word in words}
        hits = searcher.search(any_of(self._queries(query, words, topics)), limit=limit)
        found = []
        for _, address in hits.hits:
            passage = self._passages[searcher.doc(address)["number"][0]]
            heading, text = map(set, self._terms_of(passage))
            is_titled = bool(topics & heading) or bool(terms and terms <= heading)
            found.append(FoundPassage(passage, is_titled, bool(terms) and terms <= heading | text))
        return found, count_of(hits)

    def _queries(self, query: str, words: Sequence[str], topics: Iterable[str]) -> Iterable[Query]:
        schema, searcher, language = self._index.schema, self._index.searcher(), self._language
        for text in {*topics, *map(language.main_term, words)}:
            yield term(schema, "text", text)
            yield term(schema, "heading", text, _HEADING_WEIGHT)
        for _, spellings in self._synonyms.within(language.main_terms(query)):
            yield from (phrase(schema, "text", each) for each in spellings)
        for word in words:
            text = language.main_term(word)
            is_unknown = (
                not searcher.doc_freq("text", text) and len(word) >= _SHORTEST_TYPO and word.isalpha()
            )
            if is_unknown and not is_real_word(word, language.code):
                yield Query.fuzzy_term_query(schema, "text", text)

    def _content_words(self, query: str) -> list[str]:
        asking = search_words("asking")
        return [
            each
            for each in split_words(query)
            if each not in asking and not self._language.is_stop_word(each)
        ]

    def _terms_of(self, passage: Passage) -> tuple[list[str], list[str]]:
        """Return the terms of its headings and of its text. Each topic counts as one more term."""
        heading = f"{passage.page.title} | {passage.page.name} | {passage.heading}"
        heading_terms, text_terms = (
            [
                *map(self._language.main_term, split_words(text, for_index=True)),
                *(f"topic:{topic}" for topic in topics_in(text)),
            ]
            for text in (heading, _LINK_ADDRESS.sub("", passage.text))
        )
        return heading_terms, text_terms

    @cached_property
    def _passages(self) -> list[Passage]:
        return [passage for page in self.pages.pages for passage in passages_of(page)]

    @cached_property
    def _index(self) -> Index:
        builder = SchemaBuilder()
        builder.add_integer_field("number", stored=True)
        for name in ("heading", "text"):
            builder.add_text_field(name, tokenizer_name="whitespace")
        index = Index(builder.build())
        index.config_reader("manual")
        with index.writer(num_threads=1) as writer:
            for number, passage in enumerate(self._passages):
                heading, text = map(" ".join, self._terms_of(passage))
                writer.add_document(Document(number=number, heading=heading, text=text))
        index.reload()
        return index
