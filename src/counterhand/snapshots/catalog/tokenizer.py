"""Turning text into search terms, the same way for products and for queries."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import dropwhile

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

STEMMED_LANGUAGES = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "pt": "portuguese",
    "no": "norwegian",
    "nb": "norwegian",
    "nn": "norwegian",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
}

_ACCENTS = r"\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
_VOWEL_SIGNS = r"\u0900-\u0963\u0971-\u0dff"
# Scripts written without spaces are indexed by characters and pairs of them.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# 3/4 is one number. The size 32/34 and the date 1/2/2026 are not. The s of 1940s is no size.
_NUMBER = r"(?:\d\d)?\d0s\b|(?<!/)(?:1/[23]|2/3|[13]/4|[1357]/8|1?[13579]/16)(?![\d/])|\d+(?:\.\d+)?"
_WORD = re.compile(rf"{_NUMBER}|[{_UNSPACED}]+|(?:[^\W\d_{_UNSPACED}]|[{_ACCENTS}{_VOWEL_SIGNS}])+")
_ASCII_WORD = re.compile(rf"[a-z]+|(?=\d)(?:{_NUMBER})")
is_unspaced = re.compile(f"[{_UNSPACED}]").match
_ACCENT = re.compile(f"[{_ACCENTS}]")
_POSSESSIVE = re.compile(r"['’](?:(?<=[1-9].)s\b|(?=s\b))")
# A word is found whether it is written in hiragana or in katakana.
_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_CONTRACTION = re.compile(r"['’](?<=\bi.)[md]\b")
_INCH_MARK = re.compile(r"""["”](?<=\d.)|''(?<=\d..)""")
_FOOT_MARK = re.compile(r"['’](?<=\d.)")
_COMMA_IN_NUMBER = re.compile(r",\d")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(\d\d?)(?![\d,])")
_BARE_DECIMAL = re.compile(r"\.(?<![\w.]\.)(?=\d)")
_FRACTION_SIGN = re.compile("[¼-¾⅐-⅞]")
_LONGEST_WORD = 40
_MAX_CACHED_WORDS = 200_000


def _analyzer(step: Filter) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(step).build()


_ASCII_FOLD = _analyzer(Filter.ascii_fold())


def fold(text: str) -> str:
    """Fold to ASCII where possible: remove accents, and replace letters such as ø and ł."""
    if text.isascii():
        return text
    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
    return "".join(_ASCII_FOLD.analyze(bare))


def split_words(text: str, *, for_index: bool = False) -> list[str]:
    """Split into lower-case words. Letters and digits are separated, so that 40oz equals 40 oz."""
    if text.isascii():
        return _ASCII_WORD.findall(_normalise_punctuation(text.lower()))
    # NFKC would spell these out as letters and join them to the name before them.
    text = _FRACTION_SIGN.sub(r" \g<0>", re.sub("[™℠]", " ", text)).replace("″", '"').replace("′", "'")
    text = unicodedata.normalize("NFKC", text).lower().replace("⁄", "/")
    words = []
    for word in _WORD.findall(_normalise_punctuation(text).translate(_TO_HIRAGANA)):
        if len(word) > 1 and is_unspaced(word):
            words += [word[start : start + 2] for start in range(len(word) - 1)]
            words += word if for_index else ""
        else:
            words.append(word)
    return words


def dimensions(words: Sequence[str]) -> list[str]:
    """Return a term such as `2x4` for each pair of numbers around an x. So too for `4 in. x 2 in.`."""
    found, at = [], -1
    for _ in range(words.count("x")):
        at = words.index("x", at + 1)
        if at + 1 < len(words) and words[at + 1][0].isdecimal():
            before = next(dropwhile(str.isalpha, reversed(words[max(at - 3, 0) : at])), "")
            if before[:1].isdecimal():
                found.append("x".join(sorted((before, words[at + 1]))))
    return found


def _normalise_punctuation(text: str) -> str:
    if _COMMA_IN_NUMBER.search(text):
        text = _DECIMAL_COMMA.sub(r"\1.\2", _THOUSANDS.sub("", text))
    text = _BARE_DECIMAL.sub("0.", text)
    has_apostrophe = "'" in text or "’" in text
    if has_apostrophe:
        text = _POSSESSIVE.sub("", _CONTRACTION.sub("", text))
    if '"' in text or "”" in text or "''" in text:
        text = _INCH_MARK.sub(" in ", text)
    return _FOOT_MARK.sub(" ft ", text) if has_apostrophe else text


class _Memo(dict[str, str]):
    """An import looks up every word. `lru_cache` takes longer over that, since it keeps the order of use."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        if len(self) >= _MAX_CACHED_WORDS:
            self.clear()
        self[word] = found = self._function(word)
        return found


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        name = STEMMED_LANGUAGES.get(code)
        self._stemmer = _analyzer(Filter.stemmer(name)) if name else None
        self._stop_words: TextAnalyzer | None = None
        with suppress(ValueError):  # Not every language with a stemmer has a list.
            self._stop_words = _analyzer(Filter.stopword(name)) if name else None
        self.terms = lru_cache(maxsize=_MAX_CACHED_WORDS)(self._terms)
        self.main_term: Callable[[str], str] = _Memo(lambda word: self._terms(word)[0]).__getitem__
        self.is_stop_word = lru_cache(maxsize=10_000)(self._is_stop_word)

    def _is_stop_word(self, word: str) -> bool:
        return self._stop_words is not None and not self._stop_words.analyze(word)

    def main_terms(self, text: str) -> list[str]:
        return list(map(self.main_term, split_words(text)))

    def _terms(self, word: str) -> tuple[str, ...]:
        """Return one or two index terms, either of which matches the word.

        A stemmer needs the accents (brodé, brodées), and shoppers leave them out. So the word is stemmed both
        before and after folding.
        """
        word = word[:_LONGEST_WORD]
        if word.isascii():
            return (self._stem(word) or word,)
        return tuple(dict.fromkeys(filter(None, (self._stem(fold(word)), fold(self._stem(word)))))) or (word,)

    def _stem(self, word: str) -> str:
        return "".join(self._stemmer.analyze(word)) if self._stemmer else word


@cache
def shared_language(code: str) -> Language:
    """A process keeps one for each code, so that its caches stay warm and are held once."""
    return Language(code)
