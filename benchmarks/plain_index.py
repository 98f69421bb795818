"""A baseline: tantivy's BM25 with every word, then any, after correcting unknown words by their distance."""

import re
from collections import Counter
from collections.abc import Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA
from tantivy import Document, Index, SchemaBuilder


class PlainIndex:
    def __init__(self, titles: Mapping[str, str]) -> None:
        builder = SchemaBuilder()
        builder.add_text_field("id", stored=True, tokenizer_name="raw")
        builder.add_text_field("name", tokenizer_name="en_stem")
        self._index = Index(builder.build())
        with self._index.writer(num_threads=1) as writer:
            for product, title in titles.items():
                writer.add_document(Document(id=product, name=" ".join(_words(title))))
        self._index.reload()
        self._counts = Counter(word for title in titles.values() for word in _words(title))
        self._commonest_first = [word for word, _ in self._counts.most_common() if word.isalpha()]

    def search(self, text: str) -> list[str]:
        searcher, words = self._index.searcher(), " ".join(map(self._corrected, _words(text)))
        found = []
        for needs_all in (True, False):
            query = self._index.parse_query(words, ["name"], conjunction_by_default=needs_all)
            found += [searcher.doc(address)["id"][0] for _, address in searcher.search(query, 10).hits]
        return list(dict.fromkeys(found))[:10]

    def _corrected(self, word: str) -> str:
        if word in self._counts or len(word) < 4 or not word.isalpha():
            return word
        nearest = process.extractOne(
            word, self._commonest_first, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7)
        )
        return nearest[0] if nearest else word


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", text.lower())
