"""One search, and what its steps work out from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial

import numpy as np

from counterhand.snapshots.catalog.meaning.closeness import Closeness
from counterhand.snapshots.catalog.offers import keys
from counterhand.snapshots.catalog.offers.table import Flags, Numbers, Selection
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.search.exclusions import Exclusion, without
from counterhand.snapshots.catalog.search.filtering import filtered
from counterhand.snapshots.catalog.search.filters import Filters, Sort
from counterhand.snapshots.catalog.search.keyword import named_with
from counterhand.snapshots.catalog.search.option_words import (
    OptionWord,
    WholeValue,
    agreeing,
    option_words,
    whole_values,
)
from counterhand.snapshots.catalog.search.query_terms import QueryTerm, head_noun
from counterhand.snapshots.catalog.search.wanted_thing import WantedThing, wanted_thing


@dataclass(frozen=True)
class SearchRequest:
    catalog: CatalogReader
    # With its typos corrected.
    text: str
    query_terms: Sequence[QueryTerm]
    filters: Filters
    sort: Sort
    moment: datetime
    exclusions: Sequence[Exclusion]

    @cached_property
    def closeness(self) -> Closeness | None:
        """None means that words alone serve."""
        vectors = self.catalog.vectors
        return vectors.closeness(self.text) if vectors and self.text else None

    @cached_property
    def thing(self) -> WantedThing | None:
        return wanted_thing(self.catalog, self.query_terms)

    @cached_property
    def noun(self) -> QueryTerm | None:
        """The word for the thing that is wanted."""
        required = [query_term for query_term in self.query_terms if query_term.is_required]
        return required[0] if len(required) == 1 else head_noun(self.catalog, self.query_terms)[0]

    @cached_property
    def _option_words(self) -> list[OptionWord]:
        return option_words(self.catalog, self.query_terms)

    @cached_property
    def _whole_values(self) -> list[WholeValue]:
        return whole_values(self.catalog, self.query_terms)

    def passing(self, offers: Selection) -> Selection:
        """Keep the offers that pass the filters, and have nothing that is ruled out."""
        return without(filtered(self.catalog, offers, self.filters, self.moment), self.exclusions)

    def meeting_every_condition(self, products: Numbers) -> Selection:
        """Select the offers that pass the filters and have the options that the query names."""
        offers = self.catalog.offers.of_products(products)
        return self.passing(
            agreeing(
                offers, self._option_words, self._whole_values, partial(named_with, self.catalog, products)
            )
        )

    def is_the_thing(self, products: Numbers, field: str) -> Flags:
        """Whether each product's `category`, or the `noun` of its name, is the thing wanted.

        For "bike", "City Bikes" is and "Bike Locks" is not.
        """
        if not self.noun:
            return np.zeros(len(products), bool)
        table, wanted = self.catalog.offers, (keys.word(spelling[-1]) for spelling in self.noun.spellings)
        flags: Flags = table.group_flags(field, *wanted)[table.products[field][products]]
        return flags
