"""Other ways to write the same thing: the owner's synonyms, sizes, and units after a number."""

from collections.abc import Iterable, Iterator, Sequence

from counterhand.snapshots.catalog.tokenizer import Language

# One variant form of a word or phrase, as consecutive index terms.
Spelling = tuple[str, ...]

_UNITS = (
    "in, inch, inches",
    "ft, foot, feet",
    "yd, yard",
    "mm, millimeter, millimetre",
    "cm, centimeter, centimetre",
    "m, meter, metre",
    "oz, ounce",
    "lb, lbs, pound",
    "g, gr, gram",
    "kg, kilo, kilogram",
    "ml, milliliter, millilitre",
    "l, liter, litre",
    "gal, gallon",
    "qt, quart",
    "v, volt",
    "w, watt",
    "a, amp",
    "hp, horsepower",
    "sq, square",
    "cu, cubic",
    "pk, pack",
    "pc, pcs, piece",
    "ct, count",
    "x, by",
)
_ENGLISH_SYNONYMS = (
    "xs, x small, extra small",
    "xl, x large, extra large",
    "xxl, 2 xl, xx large",
    "gray, grey",
    "color, colour",
    "bike, bicycle",
    "man, men",
    "woman, women",
    "child, children, kid",
)
_ENGLISH_NUMBERS = "one two three four five six seven eight nine ten"


class Synonyms:
    def __init__(self, language: Language, synonyms: Iterable[Iterable[str]]) -> None:
        self._language = language
        usual = [group.split(",") for group in _ENGLISH_SYNONYMS]
        usual += [[word, str(number)] for number, word in enumerate(_ENGLISH_NUMBERS.split(), 1)]
        self._units = self._table(group.split(",") for group in _UNITS)
        self._anywhere = self._table([*(usual if language.code == "en" else []), *synonyms])
        self._longest = max(map(len, self._anywhere), default=0)

    def of_unit(self, term: str) -> list[Spelling]:
        return self._units.get((term,), [])

    def within(self, terms: Sequence[str]) -> Iterator[tuple[range, list[Spelling]]]:
        """Yield each range of these terms that has synonyms, with those synonyms."""
        for start in range(len(terms)):
            for stop in range(start + 1, min(len(terms), start + self._longest) + 1):
                if spellings := self._anywhere.get(tuple(terms[start:stop])):
                    yield range(start, stop), spellings

    def _table(self, groups: Iterable[Iterable[str]]) -> dict[Spelling, list[Spelling]]:
        table: dict[Spelling, list[Spelling]] = {}
        for group in groups:
            spellings = [spelling for text in group if (spelling := tuple(self._language.main_terms(text)))]
            for spelling in spellings:
                table.setdefault(spelling, []).extend(other for other in spellings if other != spelling)
        return table
