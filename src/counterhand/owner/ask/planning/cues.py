"""What code can find in a question by itself: dates, numbers, codes, countries and telling words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from counterhand.core.text import without_accents
from counterhand.locales import language_file
from counterhand.owner.ask.folding import folded
from counterhand.owner.ask.planning.cue_patterns import TAKING, country_patterns, cue_patterns, is_telling
from counterhand.owner.ask.planning.dates import DateReader, FoundDays
from counterhand.owner.ask.planning.spelling import mended_word
from counterhand.owner.ask.planning.vocabulary import (
    WORD,
    common_words,
)

_QUOTED = re.compile(r"""["“„«]\s*([^"“”„«»]{1,80}?)\s*["”“»]|(?<!\w)['‘]([^'‘’]{2,80})['’](?!\w)""")
# WELCOME10, RUG-40 or RUG-RED, and not 750ml, Q2 or "year-to-date".
_CODE = re.compile(r"(?<![\w-])(?:(?i:[a-z]{2,}[\w-]*\d[\w-]*)|[A-Z]{2,}(?:-[A-Z]+)+)(?![\w-])")
_NOT_A_CODE = re.compile(
    r"(?i)(?:top|last|kw|no|nr|mid|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-?\d+"
)
_ORDER_ID = re.compile(r"\d{3}|^[A-Za-z]{1,2}-?\d+$")
# 2031 and 2026-0042, which are orders' numbers too.
_LIKE_A_DATE = re.compile(r"(?<![\w./-])(?:\d+[-/]\d{3,}|20\d\d)(?![\w/-]|\.\d)")
_NAME = re.compile(r"(?<=[^\s.?!¿] )[A-Z][a-z]+(?: [A-Z][a-z]+)+\b(?: \d\d?\b)?")
_COUNTRY_CODE = re.compile(r"\b(?:US|GB|DE|FR|ES|IT|CA|AU|NL|PL|JP|BR|MX|CH|AT|BE|SE|NZ|IE)\b")
_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)*(?![.,]?\d)")
_MEASURE = re.compile(
    r" ?(?:[$€£₽%]|(?:ml|l|k?g|cm|mm|oz|usd|eur\w*|dol+ar\w*|bucks|руб\w*|долл\w*|мл|г|gram\w*|грамм\w*)\b)"
)
# These are also the names of goods, so they count only after a word such as "from".
_ALSO_GOODS = (
    "JE",
    "GG",
    "TR",
    "CN",
    "JO",
    "PA",
    "CL",
    "BM",
    "IS",
    "RE",
    "TD",
    "GE",
    "ML",
    "CU",
    "GN",
    "MC",
    "TG",
)
_USED = "\0"


@dataclass
class Cues:
    language: str
    names: set[str] = field(default_factory=set)
    quoted: str | None = None
    codes: list[str] = field(default_factory=list)
    # Those after "#" or "order", whether codes or numbers.
    orders: list[str] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    spelled_numbers: list[str] = field(default_factory=list)
    # Those with a currency or a unit.
    amounts: list[str] = field(default_factory=list)
    countries: list[str] = field(default_factory=list)
    dates: FoundDays = field(default_factory=lambda: FoundDays([], None, False, ""))
    # Runs of words that nothing explains, as they were typed. A product's name is among them.
    phrases: list[str] = field(default_factory=list)
    # Those among them that were typed with capitals.
    capitalised: list[str] = field(default_factory=list)
    # The same, with the cues' own words too, since any word can be searched for.
    searchable: list[str] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    def among(self, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if name in self.names]

    def first(self, names: tuple[str, ...]) -> str | None:
        return next(iter(self.among(names)), None)


def find_cues(question: str, language: str, dates: DateReader) -> Cues:
    """Raises ValueError for a day that no calendar has."""
    question = re.sub(r"№|\b[nN][°º]", " #", question)
    question = re.sub(r"(?i)\b(top|топ)-?(?=\d)", r"\1 ", question)
    cues = _cues(question, language, dates, {})
    unknown = WORD.findall(folded(" ".join(cues.phrases)))
    mended = {word: meant for word in unknown if (meant := mended_word(word, language)) != word}
    if not mended:
        return cues
    again = _cues(question, language, dates, mended)
    again.searchable = cues.searchable if cues.has("events", "comments", "complaints") else again.searchable
    return again


def _cues(question: str, language: str, dates: DateReader, mended: dict[str, str]) -> Cues:
    cues = Cues(language)
    if quoted := _QUOTED.search(question):
        cues.quoted, question = quoted[1] or quoted[2], question.replace(quoted[0], f" {_USED} ")
    question = _without_codes(question, cues)
    question, names = _without_names(question, language, dates)
    typed = {folded(word): word for word in WORD.findall(question)}
    whole = WORD.sub(lambda word: mended.get(word[0], word[0]), folded(question))
    cues.dates = dates.read(whole)
    text = _without_countries(_without_numbers(cues.dates.rest, cues), cues)
    cues.searchable = list(
        _phrases(_blanked(text, language, ("comments", "complaints", "events", "orders")), language, typed)
    )
    explained = text
    for name, pattern in cue_patterns(language).items():
        # The dates' words may be the ones that a question starts with.
        for match in pattern.finditer(whole if name in ("follow_up", "change") else text):
            cues.names.add(name)
            if name in TAKING and name != "exception":
                text = _blank(text, match)
    cues.phrases = list(_phrases(_blanked(explained, language, tuple(cues.names)), language, typed))
    cues.capitalised = names
    cues.phrases, cues.searchable = names + cues.phrases, names + cues.searchable
    return cues


def _without_names(question: str, language: str, dates: DateReader) -> tuple[str, list[str]]:
    """Capitals mark a name, whose words are then no cues: "Best Dad Mug", "Tank Top"."""
    names = []

    def take(match: re.Match[str]) -> str:
        text = folded(match[0])
        is_known = [word in common_words(language) or is_telling(word, language) for word in text.split()]
        is_place = any(pattern.search(text) for _, pattern in country_patterns(language))
        if all(is_known) or is_place or dates.read(text).ranges or (language == "de" and is_known[0]):
            return match[0]
        names.append(match[0])
        return _USED

    return _NAME.sub(take, question) if not question.istitle() else question, names


def _without_codes(question: str, cues: Cues) -> str:
    def take(match: re.Match[str]) -> str:
        if _NOT_A_CODE.fullmatch(match[0]) or (question.isupper() and match[0].replace("-", "").isalpha()):
            return re.sub(r"-?(\d+)", r" \1", match[0])
        is_order = _ORDER_ID.search(match[0]) and _is_marked_as_an_order(question[: match.start()], cues)
        (cues.orders if is_order else cues.codes).append(match[0])
        return "0" if is_order else _USED

    def take_country(match: re.Match[str]) -> str:
        # In French, CA is the revenue.
        if question.isupper() or (match[0], cues.language) == ("CA", "fr"):
            return match[0]
        cues.countries.append(match[0])
        return _USED

    def take_order(match: re.Match[str]) -> str:
        if not _is_marked_as_an_order(question[: match.start()], cues):
            return match[0]
        cues.orders.append(match[0])
        return "0"

    question = _LIKE_A_DATE.sub(take_order, question)
    return _COUNTRY_CODE.sub(take_country, _CODE.sub(take, question))


def _is_marked_as_an_order(before: str, cues: Cues) -> bool:
    return before.rstrip().endswith("#") or _ends_with("order_number", before, cues)


def _without_numbers(text: str, cues: Cues) -> str:
    """Numbers stay in the text, where they may be a product's size."""
    for match in _NUMBER.finditer(text):
        before, number = text[: match.start()], match[0]
        is_money = re.search(r"[$€£]\s?$", before) or _ends_with("more_than", before, cues)
        if is_money or _MEASURE.match(text, match.end()) or not number.isdecimal():
            cues.amounts.append(number)
        elif number != "0":
            (cues.orders if _is_marked_as_an_order(before, cues) else cues.numbers).append(number)
    spellings = language_file(cues.language)["dates"]["numbers"]
    # "One" is too often an article.
    for number, spelled in list(spellings.items())[1:]:
        if re.search(rf"\b(?:{without_accents(spelled)})\b", text):
            cues.spelled_numbers.append(number)
    return text


def _without_countries(text: str, cues: Cues) -> str:
    for code, pattern in country_patterns(cues.language):
        match = pattern.search(text)
        if match and (code not in _ALSO_GOODS or _ends_with("from_place", text[: match.start()], cues)):
            cues.countries.append(code)
            text = _blank(text, match)
    return text


def _ends_with(name: str, text: str, cues: Cues) -> bool:
    pattern = without_accents(language_file(cues.language)["cues"][name])
    return bool(re.search(rf"\b(?:{pattern})[ #:°]*$", folded(text[-40:])))


def _blank(text: str, match: re.Match[str]) -> str:
    return text[: match.start()] + _USED * len(match[0]) + text[match.end() :]


def _blanked(text: str, language: str, names: tuple[str, ...]) -> str:
    """A long match may span a product's name, as in "will the mugs last", so it gives up only its ends."""
    hidden: set[int] = set()
    for name in names:
        for match in cue_patterns(language)[name].finditer(text):
            words = list(re.finditer(r"\S+", match[0]))
            for word in words if len(words) < 4 else (words[0], words[-1]):
                hidden.update(range(match.start() + word.start(), match.start() + word.end()))
    return "".join(_USED if place in hidden else letter for place, letter in enumerate(text))


def _phrases(text: str, language: str, typed: dict[str, str]) -> Iterator[str]:
    dates = language_file(language)["dates"]
    is_number = re.compile(without_accents("|".join(dates["numbers"].values()))).fullmatch
    # "Tea and coffee" is one phrase.
    and_word = f"{dates['words']['and']}|and"
    run: list[str] = []
    joint: list[str] = []
    for token in [
        *re.findall(r"\w+(?:[.-]\w+)*|\S", re.sub(r"\b(\w+)-(?=\w{1,4}\b)(?!\d)", r"\1 ", text)),
        ".",
    ]:
        is_common = all(part in common_words(language) for part in token.split("-")) or is_number(token)
        # A size goes with the name before it.
        is_size = run and (token[0].isdecimal() or token in ("s", "m", "l")) and not is_common
        if run and re.fullmatch(and_word, token):
            joint = [typed.get(token, token)]
        elif is_size or (token[0].isalpha() and not is_common and len(token) > 1):
            run += [*joint, "-".join(typed.get(part, part) for part in token.split("-"))]
            joint = []
        elif run:
            yield " ".join(run)
            run, joint = [], []
