"""States and provinces as ISO 3166-2 codes, from a code or a name."""

from functools import cache

from counterhand.core.text import lookup_key


def region_code(country: str, text: str) -> str | None:
    """`ON`, `CA-ON` and `Ontario` in CA are all CA-ON. None if the country has no such region."""
    return _regions_of(country).get(lookup_key(text)) if country and text else None


@cache
def _regions_of(country: str) -> dict[str, str]:
    import pycountry  # Loaded late, because many sources have no regions.

    regions = [region for region in pycountry.subdivisions if region.country_code == country]
    return {
        lookup_key(name): region.code
        for region in regions
        for name in (region.name, region.code, region.code.partition("-")[2])
    }


@cache
def region_name(code: str) -> str:
    import pycountry

    return next((str(region.name) for region in pycountry.subdivisions if region.code == code), code)
