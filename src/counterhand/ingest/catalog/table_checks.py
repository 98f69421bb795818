"""Checks on the listings from a table, which its owner may have edited in a spreadsheet."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from counterhand.core.notices import Notice
from counterhand.core.text import lookup_key, quoted
from counterhand.ingest.catalog.listing import UNREADABLE, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.formats.flags import FLAGS, TYPED_FLAGS
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.formats.spreadsheet_damage import is_destroyed_option
from counterhand.ingest.formats.tables import Table, column_key


def _header(words: str) -> re.Pattern[str]:
    """Match a `column_key` such as `visible`, `isvisible` or `visibleinshop`."""
    place = (
        "(?:[io]n|from|to)?(?:the)?(?:online|web)?(?:shop|store|site|catalog|customers|status|level|count)?"
    )
    word = f"(?:{words.replace(' ', '|')})"
    return re.compile(f"(?:is|product|item|total|current|units|number)?{word}{{1,2}}{place}")


_SHOWS = _header(
    "visible visibility active enabled live online public publish published show shown display listed status "
    "forsale onlinebooking bookable sichtbar aktiv actif activo attivo zichtbaar veröffentlicht publié "
    "publicado активен "
    "visibile visível synlig näkyvä widoczny viditelné látható видимый видимость опубликован"
)
_HIDES = _header(
    "(?:donot|dont|not|never)(?:publish|published|show|list|listed|sell|forsale|visible|public|live) "
    "hidden hide private draft archived disabled inactive invisible unpublished unlisted discontinued "
    "ausgeblendet versteckt entwurf masqué caché brouillon oculto nascosto verborgen skjult dold ukryty скрыт"
)
_STOCK = _header(
    "quantity qty stock instock stockquantity stockqty inventory inventoryqty onhand available availability "
    "left remaining lager antal giacenza existencias estoque ilość skladem наличие "
    "bestand lagerbestand menge quantité cantidad voorraad остаток количество"
)
_SOLD_OUT = _header("soldout outofstock")
_SHOWN_WORDS = (
    *("visible", "active", "enabled", "live", "online", "public", "published"),
    *(
        "aktiviert",
        "activado",
        "habilitado",
        "activé",
        "abilitato",
        "attivato",
        "ativado",
        "ingeschakeld",
        "включено",
    ),
)
_SOME_LEFT = re.compile(r"[1-9][\d.,' ]*|in ?stock|available")


def heed_unread_columns(
    table: Table, read: Collection[int | None], listings: Sequence[Listing], notes: Notes
) -> None:
    for column, name in columns_to_heed(table, read):
        heed_column(name, {row.number: row.cell(column) for row in table.rows()}, listings, notes)


def columns_to_heed(table: Table, read: Collection[int | None]) -> list[tuple[int, str]]:
    columns = enumerate(table.header.cells)
    return [(at, name) for at, name in columns if at not in read and looks_like_visibility_or_stock(name)]


def looks_like_visibility(name: str) -> bool:
    return any(pattern.fullmatch(column_key(name)) for pattern in (_SHOWS, _HIDES))


def looks_like_visibility_or_stock(name: str) -> bool:
    return any(pattern.fullmatch(column_key(name)) for pattern in (_SHOWS, _HIDES, _STOCK, _SOLD_OUT))


def is_shown(header: str, cell: str) -> bool:
    """Whether a cell clearly lets its product be published. Under a header such as Hidden, yes means no."""
    flag = TYPED_FLAGS.get(word := lookup_key(cell))
    if _HIDES.fullmatch(column_key(header)):
        return not word or flag is False
    return bool(flag) or word in _SHOWN_WORDS


def heed_column(
    name: str,
    by_place: Mapping[int, str],
    listings: Sequence[Listing],
    notes: Notes,
    *,
    can_be_named: bool = False,
) -> None:
    """An owner's own column is not read, but nothing is published or promised against it."""
    cells = {place: lookup_key(cell) for place, cell in by_place.items()}
    if not any(cells.values()):
        return
    if is_visibility := looks_like_visibility(name):
        against = {n for n, cell in cells.items() if not is_shown(name, cell)}
    elif _SOLD_OUT.fullmatch(column_key(name)):
        against = {n for n, cell in cells.items() if cell and TYPED_FLAGS.get(cell) is not False}
    else:
        against = {
            n for n, cell in cells.items() if cell and not (FLAGS.get(cell) or _SOME_LEFT.fullmatch(cell))
        }
    shown = quoted(name)
    values = {"text": shown, "kind": "visibility" if is_visibility else "stock"}
    notes.about_file(
        Notice("unnamed_column", "name_visible", **values)
        if can_be_named
        else Notice("foreign_column", **values)
    )
    if is_visibility:
        filled = {number for number in against if cells[number]}
        places, outcome = _hide(listings, against, filled), f"hidden, because {shown} may hide it"
    else:
        places, outcome = _doubt_stock(listings, against), f"the stock is in doubt, because of {shown}"
    for place in places:
        notes.about_row(place, outcome)


def _hide(listings: Sequence[Listing], rows: set[int], filled_rows: set[int]) -> Iterator[int]:
    """A blank counts against a product, but not against a variant, whose row leaves such cells blank."""
    for listing in (listing for listing in listings if not listing.hidden_because):
        hidden = [variant.place for variant in listing.variants if variant.place in filled_rows]
        listing.variants = [variant for variant in listing.variants if variant.place not in filled_rows]
        if listing.place in rows or (hidden and not listing.variants):
            listing.hidden_because = UNREADABLE
            yield listing.place
        yield from hidden


def _doubt_stock(listings: Sequence[Listing], rows: set[int]) -> Iterator[int]:
    for listing in listings:
        for variant in listing.variants:
            if variant.place in rows and variant.stock.quantity is None and not variant.stock.is_sold_out:
                variant.stock = Stock()
                yield variant.place


def drop_destroyed_options(listings: Iterable[Listing], notes: Notes) -> None:
    message = "a spreadsheet has made an option's value a date or rounded it, so it is not shown"
    for listing in listings:
        for variant in listing.variants:
            for option in variant.options:
                if is_destroyed_option(option.name, option.value):
                    notes.about_row(variant.place, message, quoted(option.value))
                    variant.options = tuple(other for other in variant.options if other is not option)
