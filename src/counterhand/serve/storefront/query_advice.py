"""Telling a model that it wrote something in the query that no product's words can answer."""

import re

from counterhand.locales import search_words
from counterhand.snapshots.catalog.index_queries import any_of, boolean_query, term
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.tokenizer import split_words
from counterhand.snapshots.pages.topics import patterns

_NOT_KNOWN = {
    "best_sellers": "These tools do not know what sells best, so call nothing a best seller or popular.",
    "ratings": "These tools have no ratings or reviews.",
}
# Conditions that belong in an argument. English only.
_ADVICE = {
    r"\b(?:cheapest|(?:least|most) expensive|newest|latest)\b": "To order the results, use `sort`.",
    r"\b(?:under|below|over|above|less than|up to) (?:[$€£]\d|\d+ ?(?:$|[$€£?.]|dollars|euros|pounds))": (
        "To limit the price, use `min_price` or `max_price`."
    ),
    r"\b(?:on sale|discounted|marked down)\b": "For what is marked down, use `on_sale`.",
    r"\bin stock\b": "For what is in stock, use `in_stock_only`.",
    r"^what (?:do|does) (?:you|the shop|this shop) (?:sell|have|stock)\W*$": "To browse, give no `query`.",
}


def misplaced_conditions(query: str) -> list[str]:
    advice = [text for pattern, text in _ADVICE.items() if re.search(pattern, query, re.IGNORECASE)]
    return ["The query is only matched as words.", *advice] if advice else []


def without_what_is_not_known(
    query: str, catalog: CatalogReader, *, has_order_tool: bool
) -> tuple[str, list[str]]:
    """Return the rest of the query, and notes: "dresses" of "best-selling dresses". The rest may be blank."""
    beyond, notes = patterns("beyond_the_catalog"), []
    if beyond["own_order"].search(query):
        advice = "Call list_my_orders." if has_order_tool else "These tools cannot look it up: ask the shop."
        return "", [f"An order is not among the products. {advice}"]
    for name, note in _NOT_KNOWN.items():
        if (found := beyond[name].search(query)) and not _is_the_shops_own_label(found[0], catalog):
            query = beyond[name].sub(" ", query).strip()
            notes.append(note)
    asking = (*search_words("asking"), "product", "products", "item", "items")
    has_words = any(
        word not in asking and not catalog.language.is_stop_word(word) for word in split_words(query)
    )
    return query if has_words or not notes else "", notes


def _is_the_shops_own_label(text: str, catalog: CatalogReader) -> bool:
    """Many shops have a category or tag such as "Best Sellers", and a title may be "Popular Science"."""
    words, language = split_words(text), catalog.language
    return catalog.has_match(
        any_of(
            boolean_query(must=[term(catalog.schema, field, language.main_term(word)) for word in spelling])
            for field in ("name", "labels")
            for spelling in (words, ["".join(words)])
        )
    )
