"""Building each product's search index entry, and counting words across the catalog."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from msgspec import Struct
from tantivy import Document

from counterhand.snapshots.catalog.denials import denied_terms
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.option_kinds import is_false_size, size_options
from counterhand.snapshots.catalog.sizes import LETTER_SIZE, size_key
from counterhand.snapshots.catalog.things import things_of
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


class IndexEntry(Struct, array_like=True):
    """A product's terms, between spaces."""

    number: int
    name_as_written: str
    name: str
    labels: str
    description: str
    sizes: str
    things: str
    denied: str

    def document(self) -> Document:
        document = Document()
        document.add_unsigned("id", self.number)
        for text in (self.name, self.labels, self.description, self.sizes):
            document.add_text("text", text)
        document.add_text("name", self.name)
        document.add_text("labels", self.labels)
        document.add_text("things", self.things)
        document.add_text("denied", self.denied)
        return document

    def terms_row(self) -> tuple[int, str, str, str]:
        return (
            self.number,
            f" {self.name_as_written} ",
            f" {self.name} ",
            f" {self.labels} | {self.description} ",
        )


class WordCounts:
    def __init__(self) -> None:
        # How many products have each word.
        self.products: Counter[str] = Counter()
        # Those that occur outside descriptions.
        self.prominent: set[str] = set()

    def add(self, products: Mapping[str, int], prominent: Iterable[str]) -> None:
        self.prominent.update(prominent)
        self.products.update(products)

    def rows(self) -> list[tuple[int, str, str, int, bool]]:
        """For the `words` table."""
        kept = (word for word in sorted(self.products) if 3 <= len(word) <= 30 and word.isalpha())
        return [
            (len(folded := fold(word)), folded, word, self.products[word], word in self.prominent)
            for word in kept
        ]


def index_entry(number: int, product: Product, language: Language, counts: WordCounts) -> IndexEntry:
    sizes = size_options(product)
    values = {
        value if is_false_size(option, sizes) else _with_size_words(value): None
        for variant in product.variants
        for option in variant.options
        for value in option.values
    }
    labels = " ".join((product.brand, *product.categories, *product.keywords, *values))
    name_words, name = _terms(product.name, language)
    label_words, labels = _terms(labels, language)
    description_words, description = _terms(product.description, language)
    counts.prominent.update(name_words, label_words)
    counts.products.update({*name_words, *label_words, *description_words})
    return IndexEntry(
        number,
        " ".join(name_words),
        name,
        labels,
        description,
        sizes=" ".join(dimensions(name_words) + dimensions(label_words) + dimensions(description_words)),
        things=" ".join(sorted(things_of(product, language))),
        denied=" ".join(sorted(denied_terms(product, language))),
    )


def _terms(text: str, language: Language) -> tuple[list[str], str]:
    """Return the words and their index terms. Alternative stems go last, so they do not split phrases."""
    words = split_words(text, for_index=True)
    terms = " ".join(map(language.main_term, words))
    if text.isascii():
        return words, terms
    return words, " ".join(
        [terms, *(term for word in words if not word.isascii() for term in language.terms(word)[1:])]
    )
