"""Building each product's search index entry, and counting words across the catalog."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from tantivy import Document

from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.sizes import LETTER_SIZE, size_key
from counterhand.snapshots.catalog.tokenizer import Language, dimensions, fold, split_words

_SIZE_WORDS = {"s": "small", "m": "medium", "l": "large"}


@lru_cache(maxsize=8192)
def _with_size_words(value: str) -> str:
    """Add "medium" to M, "2xl" to XXL, and so on. Only for option values: in a name, M may be metres."""
    words = [value]
    for found in LETTER_SIZE.finditer(value.lower()):
        key = size_key(found[0])
        extras, letter = key[:-1], key[-1]
        words += [key, f"{extras} {_SIZE_WORDS[letter]}", f"{len(extras)}x{letter}" if extras[1:] else ""]
    return " ".join(words)


class Indexer:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._word_counts: Counter[str] = Counter()
        self._prominent: set[str] = set()

    def entry(self, number: int, product: Product) -> tuple[Document, tuple[str, str, str]]:
        """Return the product's index document and its row for the `terms` table."""
        variants = product.variants
        values = {
            value: None for variant in variants for option in variant.options for value in option.values
        }
        labels = " ".join(
            (product.brand, *product.categories, *product.keywords, *map(_with_size_words, values))
        )
        name_words, name = self._terms(product.name)
        label_words, labels = self._terms(labels)
        description_words, description = self._terms(product.description)
        self._prominent.update(name_words, label_words)
        self._word_counts.update({*name_words, *label_words, *description_words})

        document = Document()
        document.add_unsigned("id", number)
        sizes = " ".join(dimensions([*name_words, "|", *label_words, "|", *description_words]))
        for text in (name, labels, description, sizes):
            document.add_text("text", text)
        document.add_text("name", name)
        document.add_text("labels", labels)
        return document, (f" {' '.join(name_words)} ", f" {name} ", f" {labels} | {description} ")

    def words(self) -> Iterator[tuple[int, str, str, int, bool]]:
        for word, count in sorted(self._word_counts.items()):
            if 3 <= len(word) <= 30 and word.isalpha():
                folded = fold(word)
                yield len(folded), folded, word, count, word in self._prominent

    def _terms(self, text: str) -> tuple[list[str], str]:
        """Return the words and their index terms. Alternative stems go last, so they do not split phrases."""
        words = split_words(text, for_index=True)
        terms = list(map(self._language.main_term, words))
        if not text.isascii():
            terms += [term for word in words if not word.isascii() for term in self._language.terms(word)[1:]]
        return words, " ".join(terms)
