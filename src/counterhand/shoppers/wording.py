"""The words that shoppers read on pages, in mail and in questions, in the shop's language."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from babel import dates, numbers, units

from counterhand.core.text import clean_line
from counterhand.locales import CODES, FALLBACK, language_file
from counterhand.settings.shop import ShopSettings


class ShopperWording:
    """Its phrases are the `[shoppers]` table of a language's file, and have `{name}` for each value."""

    def __init__(self, shop: ShopSettings) -> None:
        self.language = shop.language if shop.language in CODES else FALLBACK
        self._phrases = language_file(self.language)["shoppers"]
        self._shop = clean_line(shop.name) or self._phrases["the_shop"]

    def phrase(self, *path: str | int) -> str:
        """Return the phrase as it is written, or a blank if a page has no such part."""
        found: Any = self._phrases
        for key in path:
            found = "" if isinstance(key, int) and key >= len(found) else found[key]
        return str(found)

    def values(self, given: dict[str, object]) -> dict[str, object]:
        """Any phrase may name the shop."""
        return {"shop": self._shop, **given}

    def say(self, *path: str | int, **values: object) -> str:
        return self.phrase(*path).format(**self.values(values))

    def time(self, count: int, unit: str) -> dict[str, str]:
        """Return "10 minutes" and "in 10 minutes". Most languages can only decline the second."""
        later = timedelta(**{f"{unit}s": count})
        return {
            "duration": units.format_unit(count, f"duration-{unit}", locale=self.language),
            "from_now": dates.format_timedelta(
                later, granularity="minute", threshold=count, add_direction=True, locale=self.language
            ),
        }

    def price(self, amount: str, currency: str, per: str | None) -> str:
        money = numbers.format_currency(
            Decimal(amount), currency, locale=self.language, decimal_quantization=False
        )
        price = self.say("price", amount=amount, currency=currency, money=money)
        return self.say("price_per", price=price, unit=per) if per else price
