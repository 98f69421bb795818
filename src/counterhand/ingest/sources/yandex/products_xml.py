"""A YML catalog. Offers with one `group_id` are a product's variants, and their `param`s its options."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from counterhand.core.errors import BadValueError
from counterhand.core.money import is_currency
from counterhand.core.text import lookup_key, quoted, slug
from counterhand.ingest.catalog.listing import UNREADABLE, ListedVariant, Listing
from counterhand.ingest.catalog.stock_status import Stock
from counterhand.ingest.catalog.titles import split_titles
from counterhand.ingest.formats.context import ImportContext
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.flags import FLAGS
from counterhand.ingest.formats.markup import plain_line
from counterhand.ingest.formats.numbers import Amount, AmountReader
from counterhand.ingest.formats.xml_files import name_of, xml_records
from counterhand.snapshots.catalog.model import Option, StockStatus

NAME = "Yandex YML feed"
ROOT = "yml_catalog"

_QUANTITIES = ("count", "stock_quantity", "quantity_in_stock", "quantity")
_FORMER_PRICES = ("oldprice", "price_old", "old_price")
# No other element is kept. A feed may also have `purchase_price`.
_FIELDS = (
    *("id", "group_id", "available", "disabled", "archived", "url", "picture", "price", "currencyid"),
    *("categoryid", "name", "typeprefix", "vendor", "model", "title", "vendorcode", "article", "barcode"),
    *("description", *_QUANTITIES, *_FORMER_PRICES),
)
_CURRENCIES = {"RUR": "RUB"}
_SIZE_OR_COLOUR = re.compile("size|colou?r|размер|цвет|розмір|колір")
_LOOKALIKES = str.maketrans("аеорс", "aeopc")
_MAX_CATEGORY_DEPTH = 10


class _Offer(NamedTuple):
    place: int
    fields: dict[str, str]
    params: dict[str, str]

    def first(self, *names: str) -> str:
        return next(filter(None, map(self.fields.get, names)), "")

    @property
    def name(self) -> str:
        """An offer of the type `vendor.model` has its name in three parts."""
        parts = (self.first(part) for part in ("typeprefix", "vendor", "model"))
        written = self.first("name", "title") or (
            " ".join(filter(None, parts)) if self.first("model") else ""
        )
        return plain_line(written[:1000])


def read(file: SourceFile, context: ImportContext) -> list[Listing]:
    context.notes.unit = "offer"
    categories: dict[str, tuple[str, str]] = {}
    offers: list[_Offer] = []
    for element in xml_records(file, ("category", "offer"), context.progress):
        if name_of(element.tag) == "offer":
            offers.append(_offer(len(offers) + 1, element))
        else:
            attributes = _attributes(element)
            categories[attributes.get("id", "")] = (
                (element.text or "").strip(),
                attributes.get("parentid", ""),
            )
    groups: dict[tuple[bool, str], list[_Offer]] = defaultdict(list)
    seen: set[str] = set()
    for offer in offers:
        number, group = offer.first("id") or str(offer.place), offer.first("group_id")
        if number in seen:
            context.notes.about_row(offer.place, "left out, because it repeats an id", quoted(number))
        else:
            seen.add(number)
            groups[bool(group), group or number].append(offer)
    reader = _Reader(file.name, offers, categories, context)
    return [reader.listing(key, members) for (_, key), members in groups.items()]


def _attributes(element: Element) -> dict[str, str]:
    """Feeds typed on a Cyrillic keyboard have its look-alike letters in the names."""
    return {name.lower().translate(_LOOKALIKES): text.strip() for name, text in element.attrib.items()}


def _offer(place: int, element: Element) -> _Offer:
    offer = _Offer(place, {name: text for name, text in _attributes(element).items() if name in _FIELDS}, {})
    for child in element:
        name, text = name_of(child.tag), " ".join(child.itertext()).strip()
        if name in _FIELDS and text:
            offer.fields.setdefault(name, text)
        elif name == "param" and (label := plain_line(child.get("name", ""))) and text:
            # A size's unit is its system, such as RU, and shoppers leave that out.
            unit = "" if _SIZE_OR_COLOUR.match(lookup_key(label)) else child.get("unit", "")
            offer.params.setdefault(label, plain_line(f"{text} {unit}"))
    return offer


class _Reader:
    def __init__(
        self,
        file_name: str,
        offers: list[_Offer],
        categories: Mapping[str, tuple[str, str]],
        context: ImportContext,
    ) -> None:
        self._file_name, self._categories, self._context = file_name, categories, context
        self._amounts: AmountReader = context.amounts(lambda: (offer.first("price") for offer in offers))
        self._quantities = context.quantities(self._amounts, lambda: (o.first(*_QUANTITIES) for o in offers))
        self._codes = Counter(offer.first("vendorcode", "article") for offer in offers)

    def listing(self, key: str, offers: list[_Offer]) -> Listing:
        shown = [
            o for o in offers if not any(FLAGS.get(lookup_key(o.first(f))) for f in ("disabled", "archived"))
        ]
        if not shown:
            return Listing(offers[0].place, key, hidden_because="archived")
        # Some shops list the product itself beside its variants, under the group's own ID.
        heading = next((o for o in shown if o.first("id") == key and not o.params), None)
        if heading and any(offer.params for offer in shown):
            shown.remove(heading)
        readable = [(offer, variant) for offer in shown if (variant := self._variant(offer))]
        if not readable:
            return Listing(offers[0].place, key, hidden_because=UNREADABLE)
        name, first = _assign_options(readable), heading or readable[0][0]
        name = heading.name if heading and heading not in shown else name
        code = first.first("vendorcode", "article")
        return Listing(
            first.place,
            slug(name),
            name,
            [variant for _, variant in readable],
            sku=code if len(readable) > 1 and self._codes[code] > 1 else "",
            source_id=key,
            is_handle_generated=True,
            brand=first.first("vendor"),
            categories=[self._category(first.first("categoryid"))],
            keywords=[value for offer, _ in readable for value in offer.params.values()],
            description_html=first.first("description").removeprefix("<![CDATA[").removesuffix("]]>"),
            url=first.first("url"),
            image_url=first.first("picture"),
        )

    def _variant(self, offer: _Offer) -> ListedVariant | None:
        context, code = self._context, offer.first("vendorcode", "article")
        quantity = self._quantities.read(offer.first(*_QUANTITIES), offer.place)
        # The format counts an offer as available unless it says otherwise.
        is_available = FLAGS.get(lookup_key(offer.first("available")) or "true")
        stated = {True: StockStatus.IN_STOCK, False: StockStatus.OUT_OF_STOCK, None: None}[is_available]
        try:
            variant = ListedVariant(
                offer.place,
                Stock(quantity=quantity, stated=stated),
                sku=code if code and self._codes[code] == 1 else offer.first("id"),
                price=self._price(offer, "price"),
                url=offer.first("url"),
                image_url=offer.first("picture"),
                barcode=offer.first("barcode").partition(",")[0],
            )
        except BadValueError as error:
            context.leave_out(offer.place, error)
            return None
        with context.optional("former price", offer.place):
            variant.compare_at = self._price(offer, *_FORMER_PRICES)
        return variant

    def _price(self, offer: _Offer, *names: str) -> Amount | None:
        currency = _CURRENCIES.get(written := offer.first("currencyid").upper(), written)
        if currency and not is_currency(currency):
            raise BadValueError(f"{quoted(written)} is not a currency code")
        amount = self._amounts.read(offer.first(*names), f"{self._file_name}, offer {offer.place}")
        return amount and amount._replace(currency=currency or amount.currency)

    def _category(self, number: str) -> str:
        path: list[str] = []
        while number and number in self._categories and len(path) < _MAX_CATEGORY_DEPTH:
            name, number = self._categories[number]
            path.insert(0, name)
        return " > ".join(dict.fromkeys(path))


def _assign_options(members: list[tuple[_Offer, ListedVariant]]) -> str:
    """Make options of sizes, colours and the params that differ. Return the name that the offers share."""
    values: dict[str, list[str]] = defaultdict(list)
    for offer, _ in members:
        for name, value in offer.params.items():
            values[name].append(value)
    names = {
        name
        for name, found in values.items()
        if len(set(found)) > 1 or _SIZE_OR_COLOUR.fullmatch(name.lower())
    }
    for offer, variant in members:
        variant.options = tuple(Option(name, value) for name, value in offer.params.items() if name in names)
    if len(members) == 1:
        return members[0][0].name
    words = [
        " ".join(f"{option.name} {option.value}" for option in variant.options) for _, variant in members
    ]
    shared, additions = split_titles([offer.name for offer, _ in members], words)
    for (_, variant), addition in zip(members, additions, strict=True):
        variant.options += (Option("Style", addition),) if addition else ()
    return shared
