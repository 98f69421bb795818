"""Turning a question into a query: by the parser alone if it can, and else with a model's help."""

import re
from contextlib import suppress
from datetime import date
from functools import partial

from counterhand.locales import CODES, FALLBACK
from counterhand.owner.ask.errors import NoModelError
from counterhand.owner.ask.planning.checking import FaultError, checked
from counterhand.owner.ask.planning.dates import DateReader
from counterhand.owner.ask.planning.following import Earlier
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.nearest import nearest_queries
from counterhand.owner.ask.planning.parser import parse
from counterhand.owner.ask.planning.query import CONDITIONS, REFUSALS, STOCK_LISTS, Query, UnclearError
from counterhand.owner.ask.planning.scanning import QUOTED, Scan, scan
from counterhand.owner.ask.planning.translator import Translator
from counterhand.owner.ask.trace import Trace
from counterhand.settings.shop import ShopSettings

_CLAUSE_END = re.compile(r"(?<=[^\d\s][.!?:;,])\s+")


class Planner:
    """One is made for each question. `language` starts as the last question's, and becomes this one's."""

    def __init__(
        self, settings: ShopSettings, shop: ShopNames, today: date, earlier: Earlier | None, language: str
    ) -> None:
        self.language = language
        self._settings, self._shop, self._today, self._earlier = settings, shop, today, earlier

    def query(self, question: str, translator: Translator | None, trace: Trace) -> Query:
        """Raises `UnclearError`, with queries to offer."""
        found = self._in_its_language(question)
        try:
            return self._parse(found)
        except UnclearError as error:
            unclear = error
            unclear.nearest = unclear.nearest or self._nearest(question, self.language)
        try:
            if translator:
                own = self._without_asides(question, translator, trace)
                return own or self._translated(question, translator, trace)
        except NoModelError as error:
            trace.no_model = str(error)
        except UnclearError as error:
            if found.has("no_data"):
                return Query("no_data")
            unclear = UnclearError(error.template, error.nearest + unclear.nearest, **error.values)
        raise unclear

    def _in_its_language(self, question: str) -> Scan:
        """The language is the one that leaves the fewest words unplaced."""
        scans = []
        for language in dict.fromkeys([self.language, FALLBACK, *CODES]):
            scans.append(self._with_names(question, language))
            if not scans[-1].unplaced:
                break
        found = min(scans, key=lambda each: len(" ".join(each.unplaced).split()))
        self.language = found.language
        return found

    def _without_asides(self, question: str, translator: Translator, trace: Trace) -> Query | None:
        """Take the asking clause as it stands, if the others are asides. That is surer than a restatement."""
        clauses = _CLAUSE_END.split(question)
        asking = next((each for each in reversed(clauses) if each.endswith("?")), clauses[-1])
        asides = [each.rstrip(".!?:;,") for each in clauses if each is not asking]
        rest, found = (self._with_names(text, self.language) for text in (", ".join(asides), asking))
        if not asides or rest.values or rest.dates.ranges or rest.has("also", *REFUSALS, *CONDITIONS):
            return None
        with suppress(UnclearError):
            # It must stand alone, since an aside may be what ties it to the last question.
            query = parse(found, self._shop, self._today)
            if query == self._parse(found) and translator.are_asides(
                asides, question, trace, can_narrow=False
            ):
                trace.left_aside = asides
                return query
        return None

    def _translated(self, question: str, translator: Translator, trace: Trace) -> Query:
        scan = partial(self._scan, language=self.language)
        question = self._shop.quoted_in(question, scan, needs_whole_names=True)
        asked = scan(question)
        text, has_only_asides = self._restated(question, asked, translator, trace)
        try:
            found = self._shop.with_names_of(asked, checked(self._with_names(text, "en"), asked, self._today))
            trace.left_aside = found.unplaced if has_only_asides else []
            return self._parse(found._replace(unplaced=[]) if has_only_asides else found)
        except FaultError:
            raise UnclearError("unclear", self._nearest(text, "en")) from None
        except UnclearError as error:
            error.nearest = error.nearest or self._nearest(text, "en")
            raise

    def _restated(self, question: str, asked: Scan, translator: Translator, trace: Trace) -> tuple[str, bool]:
        """Return the model's words, and whether those that have no place are asides.

        They are checked without the shop's names, so that a model cannot learn those by trial.
        """

        def unquoted(match: re.Match[str]) -> str:
            """A small model also puts quotes around "April" and "parcels"."""
            inner = self._scan(name := match[0][1:-1], "en")
            is_ours = not (inner.unplaced or inner.values) and (inner.meanings or inner.dates.ranges)
            return name if is_ours and not asked.values and "mention" not in match.string else match[0]

        text = QUOTED.sub(unquoted, translator.restated(question, trace))
        try:
            found = checked(self._scan(text, "en"), asked, self._today)
        except FaultError as error:
            return QUOTED.sub(unquoted, translator.restated(question, trace, str(error))), False
        can_narrow = not found.has("stock", "price", "order_number", *STOCK_LISTS)
        words = found.unplaced
        return text, bool(words) and translator.are_asides(words, text, trace, can_narrow=can_narrow)

    def _nearest(self, text: str, language: str) -> list[Query]:
        return nearest_queries(text, partial(self._with_names, language=language), self._parse)

    def _parse(self, found: Scan) -> Query:
        return parse(found, self._shop, self._today, self._earlier)

    def _with_names(self, text: str, language: str) -> Scan:
        return self._scan(self._shop.quoted_in(text, partial(self._scan, language=language)), language)

    def _scan(self, text: str, language: str) -> Scan:
        dates = DateReader(
            language,
            self._today,
            is_month_first=language == "en" and self._settings.country in ("US", ""),
            earlier=self._earlier.query.days if self._earlier else None,
            first_weekday=self._settings.first_weekday,
        )
        return scan(text, dates)
