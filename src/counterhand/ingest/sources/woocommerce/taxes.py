"""The tax to add to prices that the owner typed without it, where the shop shows them with it."""

from collections.abc import Iterable
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import NamedTuple

from pydantic import Field

from counterhand.ingest.formats.json_records import Items, JsonObject, JsonRecord, Text

STANDARD = "standard"


class Address(NamedTuple):
    """The shop's own, by which WooCommerce taxes a visitor whose address it does not know yet."""

    country: str
    state: str
    postcode: str
    city: str


class _Rate(JsonRecord):
    id: int
    country: Text = ""
    state: Text = ""
    postcodes: Items[Text] = Field([])
    cities: Items[Text] = Field([])
    # In percent.
    rate: Decimal
    priority: int = 1
    compound: bool = False
    tax_class: Text = ""

    def applies_at(self, address: Address) -> bool:
        postcode = _plain(address.postcode)
        return (
            self.country.upper() in ("", address.country.upper())
            and self.state.upper() in ("", address.state.upper())
            and (not self.cities or address.city.upper() in map(str.upper, self.cities))
            and (not self.postcodes or any(_holds(_plain(each), postcode) for each in self.postcodes))
        )


def tax_factors(records: Iterable[JsonObject], address: Address) -> dict[str, Decimal]:
    """Return, by tax class, what a net price is multiplied by. A priority's narrowest rate applies."""
    rates = [_Rate.parse({**record, "tax_class": record.get("class") or STANDARD}) for record in records]
    rates.sort(
        key=lambda r: (not r.country, not r.state, -len(r.postcodes), -len(r.cities), r.id), reverse=True
    )
    chosen = {(rate.tax_class, rate.priority): rate for rate in rates if rate.applies_at(address)}
    factors: dict[str, Decimal] = {}
    # A compound rate is charged on the other taxes too, so it comes last.
    for rate in sorted(chosen.values(), key=lambda rate: rate.compound):
        factor = factors.get(rate.tax_class, Decimal(1))
        factors[rate.tax_class] = factor + rate.rate / 100 * (factor if rate.compound else 1)
    return factors


def _plain(postcode: str) -> str:
    return postcode.upper().replace(" ", "").replace("-", "")


def _holds(pattern: str, postcode: str) -> bool:
    """A pattern is a postcode, one with a wildcard such as CB23*, or a range such as 90210...99000."""
    first, is_range, last = pattern.partition("...")
    return first <= postcode <= last if is_range else fnmatchcase(postcode, pattern)
