"""Finding in-stock alternatives to a product."""

from datetime import datetime

import numpy as np
from tantivy import Query

from counterhand.core.text import quoted
from counterhand.snapshots.catalog.index_queries import any_of, term
from counterhand.snapshots.catalog.offers import keys
from counterhand.snapshots.catalog.reader import CatalogReader, FoundProduct
from counterhand.snapshots.catalog.search.filtering import filtered
from counterhand.snapshots.catalog.search.filters import Filters
from counterhand.snapshots.catalog.search.keyword import matches
from counterhand.snapshots.catalog.search.paging import Hit, ResultPage, next_offset
from counterhand.snapshots.catalog.tokenizer import split_words

_MAX_WORDS = 12
# Only this many of the most alike are scored. The rest of the category follows them.
_MAX_SCORED = 5000


def find_similar(
    catalog: CatalogReader, found: FoundProduct, size: str | None, moment: datetime, limit: int
) -> ResultPage:
    """Exact matches share the product's category or, where it has none, a word of its name.

    Each hit has only its variants that are on hand, in `size` if one is given.
    """
    product, schema, language, table = found.product, catalog.schema, catalog.language, catalog.offers

    def content_words(text: str) -> list[str]:
        words = (
            word for word in split_words(text) if not word[0].isdigit() and not language.is_stop_word(word)
        )
        return list(dict.fromkeys(words))[:_MAX_WORDS]

    def term_queries(words: list[str], field: str, weight: float) -> list[Query]:
        return [term(schema, field, text, weight) for word in words for text in language.terms(word)]

    brand_words = split_words(product.brand)
    name_words = [word for word in content_words(product.name) if word not in brand_words]
    category = product.categories[0] if product.categories else ""
    label_words = content_words(" ".join((category, *product.keywords)))
    similarity = [
        *term_queries(name_words, "name", 2),
        *term_queries(name_words, "text", 1),
        *term_queries(label_words, "labels", 0.5),
    ]
    has_name_word = np.zeros(len(table.products), bool)
    has_name_word[matches(catalog, any_of(term_queries(name_words, "name", 1))).products] = True
    in_category = table.group_flags("category", keys.whole(category, language))[table.products["category"]]
    is_exact = in_category if category else has_name_word
    candidates = np.flatnonzero(is_exact | has_name_word)
    offers = table.of_products(candidates[candidates != found.id])
    offers = filtered(catalog, offers, Filters(in_stock_only=True, size=size), moment)
    if size and not len(offers.rows):
        note = f"Nothing similar is in stock in {quoted(size)}. Check its spelling, or leave `size` out."
        return ResultPage(notes=(note,))
    products = offers.products
    scores = matches(catalog, any_of(similarity), _MAX_SCORED).scores_of(products)
    hits = [
        Hit.of(
            catalog.product(number), offers.positions_of(number), "exact" if is_exact[number] else "partial"
        )
        for number in products[np.lexsort((-scores, ~is_exact[products]))[:limit]].tolist()
    ]
    count = int(is_exact[products].sum())
    return ResultPage(hits, count, next_offset(0, limit, count))
