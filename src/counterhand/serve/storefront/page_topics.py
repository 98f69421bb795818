"""Recognising a search that is about the shop, such as "shipping cost", and not about a product."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from counterhand.core.text import comma_list
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.tokenizer import Language, split_words
from counterhand.snapshots.pages import StorePage

# In English, German, Spanish, French and Russian. Each is matched from the start of a word.
_TOPICS = {
    topic: re.compile(rf"\b(?:{pattern})")
    for topic, pattern in {
        "shipping": r"shipping\b|(?:you|it) ship\b|ships? to\b|deliver(?:y|ies)?\b|postage\b"
        r"|versand(?:kosten)?\b|liefer(?:ung|zeit|n\b)|env[ií]os?\b|entregas?\b"
        r"|livraisons?\b|frais de port|доставк",
        "returns": r"returns?\b|refunds?\b|exchanges?\b|money back|send (?:\w+ )?back"
        r"|rück(?:gabe|sendung)|retoure|widerruf|umtausch"
        r"|devoluci|devolver|reembolso|retours?\b|rembourse|возврат|вернуть|обмен\b",
        "sizing": r"siz(?:e|ing) (?:guide|chart)|sizing\b|(?:what|which) size|größen(?:tabelle|berat)"
        r"|(?:guía|tabla) de tallas|(?:guide|tableau) des tailles|таблиц\w размеров|размерная сетка",
        "warranty": r"warranty\b|guarantee\b|garant[ií][ae]\b|гаранти[яию]",
        "payment": r"payments?\b|(?:can|do) i pay\b|zahlung|bezahlen|pagos?\b|paiements?\b|оплат",
        "contact": r"contact(?: us| you| details|$)|opening (?:hours|times)|customer service|kontakt\b"
        r"|öffnungszeiten|contacto\b|horarios?\b|horaires?\b|контакты|часы работы",
    }.items()
}


class PagePointer(NamedTuple):
    note: str
    has_page: bool
    # Whether no word of the query is in a product's name, so that near matches would be noise.
    names_no_goods: bool


def page_pointer(query: str, pages: Sequence[StorePage], catalog: CatalogReader) -> PagePointer | None:
    """Say which page to read: one whose name or title has the query's topic, or is what the query says."""
    language = catalog.language
    topics, terms = _topics(query), _content_terms(query, language)
    meant = [
        page
        for page in pages
        if topics & _topics(f"{page.title} | {page.name}")
        or (terms and terms in (_content_terms(page.title, language), _content_terms(page.name, language)))
    ]
    # A page such as "FAQ" may hold several topics under its headings.
    meant = meant or [
        page
        for page in pages
        if topics and topics & _topics(" | ".join(re.findall(r"(?m)^#.*", page.markdown)))
    ]
    names_no_goods = not any(catalog.searcher.doc_freq("name", term) for term in terms)
    if meant:
        names = comma_list((f'"{page.name}"' for page in meant), 3)
        return PagePointer(
            f"The shop has a page on this. Call get_store_page with the name {names}.", True, names_no_goods
        )
    note = f"The shop has published no page on {comma_list(sorted(topics))} here."
    return PagePointer(note, False, True) if topics and names_no_goods else None


def _topics(text: str) -> set[str]:
    words = text.lower().replace("-", " ")
    return {topic for topic, pattern in _TOPICS.items() if pattern.search(words)}


def _content_terms(text: str, language: Language) -> set[str]:
    return {language.main_term(word) for word in split_words(text) if not language.is_stop_word(word)}
