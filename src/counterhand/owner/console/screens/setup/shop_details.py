"""The form with the shop's name, address, currency and zone."""

from collections.abc import Mapping
from functools import cache
from zoneinfo import available_timezones

from babel import Locale
from babel.numbers import get_territory_currencies

from counterhand.core.errors import CounterhandError
from counterhand.core.money import currency_code, is_currency
from counterhand.core.text import quoted
from counterhand.owner.console.view import View
from counterhand.settings.writing import Values, with_values

FIELDS = ("name", "url", "country", "currency", "timezone", "language")
_LANGUAGES = "ar da de el en es fi fr hu it ja ko nl no pl pt ro ru sv ta tr uk zh"


def details(view: View, chosen: Mapping[str, str] = {}) -> dict[str, object]:
    """What the form shows: what was just sent or chosen before, or else the settings."""
    values = view.shop.settings.shop.model_dump(include=set(FIELDS))
    values |= {name: chosen[name] for name in FIELDS if name in chosen}
    values |= {name: view.sent(name) for name in FIELDS if name in view.form}
    # A value from the settings file is offered even if the list lacks it.
    choices = {
        name: listed | {values[name]: listed.get(values[name], values[name])} if values[name] else listed
        for name, listed in _choices().items()
    }
    return {
        "values": values,
        "choices": choices,
        "is_new": not view.shop.settings.shop.currency and not view.form,
    }


def sent_details(view: View) -> Values:
    """Return the form's values, as settings. Raises if one cannot be a setting."""
    given = {name: view.sent(name) for name in FIELDS if name in view.form}
    if (url := given.get("url")) and (" " in url or "." not in url):
        raise CounterhandError(f"{quoted(url)} is not a web address. Give one such as shop.example.")
    if given.get("url") and "://" not in given["url"]:
        given["url"] = f"https://{given['url']}"
    if given.get("currency"):
        given["currency"] = currency_code(given["currency"])
    return {"shop": with_values(view.shop.settings, {"shop": given}).shop.model_dump(include=set(given))}


@cache
def _choices() -> dict[str, dict[str, str]]:
    english = Locale("en")
    countries = {
        code: name
        for code, name in english.territories.items()
        if code.isalpha() and get_territory_currencies(code)
    }
    currencies = {
        code for country in countries for code in get_territory_currencies(country) if is_currency(code)
    }
    zones = sorted(
        zone for zone in available_timezones() if "/" in zone and not zone.startswith(("Etc/", "SystemV/"))
    )
    return {
        "country": dict(sorted(countries.items(), key=lambda each: each[1])),
        "currency": {code: f"{code}, {english.currencies.get(code, code)}" for code in sorted(currencies)},
        "timezone": {zone: zone.replace("_", " ") for zone in ("UTC", *zones)},
        "language": dict(
            sorted(((code, english.languages[code]) for code in _LANGUAGES.split()), key=lambda each: each[1])
        ),
    }
