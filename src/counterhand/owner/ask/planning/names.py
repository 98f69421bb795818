"""The shop's own names, and finding them in a question. A model sees only those that were typed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from counterhand.core.countries import country_code
from counterhand.owner.ask.planning.folding import WORD, words_of
from counterhand.owner.ask.planning.query import REFUSALS, UnclearError
from counterhand.owner.ask.planning.scanning import QUOTED, Scan

_MOST_WORDS = 8
_MOST_NAMES = 6

Key = tuple[str, ...]


class ShopNames:
    """`products` gives the names and SKUs of goods, and `labels` each other dimension's values."""

    def __init__(
        self,
        products: Callable[[], Iterable[str]] = list,
        labels: Callable[[], Mapping[str, Iterable[str]]] = dict,
    ) -> None:
        self._read_products, self._read_labels = products, labels

    def dimensions_of(self, name: str) -> list[str]:
        """Return the dimensions that have such a value, the likeliest first."""
        key = _key(name)
        # In lower case, "it" and "us" are no countries.
        is_country = (len(name) > 3 or name.isupper() or key == ("uk",)) and country_code(name)
        labels = self._labels.get(key, [])
        found = [*["product"] * (key in self._products), *["country"] * bool(is_country), *labels]
        return found or ["product"] * self._names_goods(key)

    def quoted_in(self, text: str, scan: Callable[[str], Scan], *, needs_whole_names: bool = False) -> str:
        """Put quotes around the shop's names, so that a Stock Pot is not taken for stock.

        A name must hold a word that means nothing else, or be a product's whole name and no phrase of ours.
        With `needs_whole_names`, one word of a product's name is not enough, since an aside may hold it.
        """
        found = scan(text)
        codes = (each.text for each in found.values if any(map(str.isdigit, each.text)))
        unknown = {word for each in (*found.unplaced, *codes) for word in _key(each) if not word.isdecimal()}
        # "Records" and "stands" mean nothing to a report, and yet a shop may sell them.
        plurals = (_key(word) for word in found.fillers if len(word) > 4 and word.endswith("s"))
        unknown |= {key[0] for key in plurals if self._names_goods(key)}
        words = list(WORD.finditer(text))
        quoted = [match.span() for match in QUOTED.finditer(text)]
        for length in range(_MOST_WORDS, 0, -1) if len(quoted) < _MOST_NAMES else ():
            for first, last in zip(words, words[length - 1 :], strict=False):
                start, end = first.start(), last.end()
                if any(start < to and since < end for since, to in quoted):
                    continue
                key = _key(name := text[start:end])
                if unknown.isdisjoint(key):
                    is_name = length > 1 and key in self._products and _is_several(scan(name))
                else:
                    kinds = self.dimensions_of(name)
                    is_one_word_of_goods = length == 1 and kinds == ["product"] and key not in self._products
                    is_name = bool(kinds) and not (needs_whole_names and is_one_word_of_goods)
                if is_name and len(QUOTED.findall(marked := f'{text[:start]}"{name}"{text[end:]}')) > len(
                    quoted
                ):
                    return self.quoted_in(marked, scan, needs_whole_names=needs_whole_names)
        return text

    def with_names_of(self, question: Scan, query: Scan) -> Scan:
        """Give a restatement the question's names back, where the model dropped or translated them."""
        known = [each for each in query.values if self.dimensions_of(each.text)]
        kinds = {self.dimensions_of(each.text)[0] for each in known}
        lost = [
            each
            for each in question.values
            if (found := self.dimensions_of(each.text)) and found[0] not in kinds
        ]
        if not lost or query.has("comments", "events", "order_number", *REFUSALS):
            return query
        numbers = [each for each in query.values if each not in known and any(map(str.isdigit, each.text))]
        is_spoilt = len(known) + len(numbers) < len(query.values)
        if not is_spoilt and any("product" not in self.dimensions_of(each.text) for each in lost):
            # A place or a word such as "card" may be a filter that the model dropped, or part of an aside.
            raise UnclearError("unclear")
        return query._replace(values=[*known, *numbers, *lost])

    def _names_goods(self, key: Key) -> bool:
        """Whether some product has these words in this order. One word alone must begin or end its name."""
        return bool(key) and any(
            key[0] in (name[0], name[-1]) if len(key) == 1 else _has_in_order(name, key)
            for name in self._products_by_word.get(key[0], ())
        )

    @cached_property
    def _products(self) -> set[Key]:
        return set(filter(None, map(_key, self._read_products())))

    @cached_property
    def _products_by_word(self) -> dict[str, list[Key]]:
        index = defaultdict(list)
        for name in self._products:
            for word in name:
                index[word].append(name)
        return index

    @cached_property
    def _labels(self) -> dict[Key, list[str]]:
        index = defaultdict(list)
        for dimension, values in self._read_labels().items():
            for key in set(map(_key, values)):
                index[key].append(dimension)
        return index


def _key(name: str) -> Key:
    """Return the name's words without a plural's s."""
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words_of(name))


def _has_in_order(name: Key, words: Key) -> bool:
    rest = iter(name)
    return all(word in rest for word in words)


def _is_several(found: Scan) -> bool:
    return len(found.meanings) + len(found.dates.ranges) != 1
