"""Which language a question is in, and which of its words are typos."""

import re

from counterhand.locales import CODES, FALLBACK
from counterhand.owner.ask.folding import folded
from counterhand.owner.ask.planning.cue_patterns import cue_patterns, is_telling
from counterhand.owner.ask.planning.vocabulary import WORD, alphabet, language_scores, likely_meant

# Quotations, codes and SKUs are in no language.
_NOT_WORDS = re.compile(
    r"""["“„«][^"“”„«»]*["”“»]|\b[A-Za-z]+\d\w*|\b[A-Z]+(?:-\w+)+|\b[a-z]{3,}-[a-z]{4,}\b"""
)
_LEAST_KNOWN_SHARE = 0.3


def likely_languages(question: str) -> list[str]:
    """Those that fit best. With none, it seems to be a language that has no file."""
    text = _NOT_WORDS.sub(" ", question)
    words = [word for word in WORD.findall(folded(text)) if len(word) > 1]
    if not set("".join(words)) <= {letter for code in CODES for letter in alphabet(code)}:
        return []
    scores = language_scores(words)
    # A product's name may be in English whatever the question's language, so telling words count twice.
    for word in words:
        having = [
            code
            for code in CODES
            if is_telling(word, code) or (not word.isascii() and word[0] in alphabet(code))
        ]
        having = having or [code for code in CODES if mended_word(word, code) != word]
        for code in having:
            scores[code] += 1 / len(having)
    top = max(scores.values())
    if len(words) > (4 if top else 2) and top < _LEAST_KNOWN_SHARE * len(words):
        return []
    return sorted((code for code in CODES if scores[code] > top - 0.2), key=lambda code: code != FALLBACK)


def mended_word(word: str, language: str) -> str:
    if len(word) > 30 or not (meant := likely_meant(word, language)) or is_telling(word, language):
        return word
    # A short word is too near to others to change so much on: "case" is no "cause".
    weighty = [cue_patterns(language)[name] for name in ("no_data", "personal", "why") if len(word) < 8]
    telling = (each for each in meant if is_telling(each, language))
    return next((each for each in telling if not any(cue.match(each) for cue in weighty)), word)
