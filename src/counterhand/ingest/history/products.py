"""Lists of products. The newest give stock and categories; the first with a cost gives that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property

from msgspec import Struct, structs
from msgspec.json import Decoder, encode

from counterhand.core.text import lookup_key
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.imports import Import, KeptList
from counterhand.ingest.history.store import History
from counterhand.ingest.orders.model import OrderedProduct
from counterhand.ingest.orders.product_lookup import ProductLookup
from counterhand.ingest.orders.records import ProductList


class _FormerCost(Struct, array_like=True):
    """A product as it was listed before `sync` found it changed or gone."""

    product: OrderedProduct
    # The first step at which it no longer held.
    until: int


class _ListRecord(Struct):
    products: list[OrderedProduct]
    # Oldest first.
    former: list[_FormerCost] = []


_LIST_RECORD = Decoder(_ListRecord)


class Sold(Struct, frozen=True, array_like=True):
    """All that the lists of products are asked about a line."""

    product: OrderedProduct
    outlet: str
    currency: str
    # False where the line's source records what each line cost when it was sold.
    uses_listed_costs: bool
    # False for a tip or a gift card.
    is_goods: bool


def keep_products(
    history: History,
    added: Import,
    listed: ProductList,
    notes: Notes,
    *,
    is_for_any_line: bool,
    replaced: Sequence[Import] = (),
) -> None:
    """Give the import this list. Where `sync` has read an earlier one, its costs are kept for earlier orders.

    `replaced` are the imports that this reading takes the place of.
    """
    record = _ListRecord(listed.products)
    lists = [each.products for each in (*replaced, added) if each.step < history.contents.step]
    if last := next(filter(None, reversed(lists)), None):
        earlier = _LIST_RECORD.decode(history.read_list(last.number))
        now = set(map(_cost_entry, listed.products))
        gone = [each for each in earlier.products if each.cost is not None and _cost_entry(each) not in now]
        record.former = [*earlier.former, *(_FormerCost(each, history.contents.step) for each in gone)]
        history.changes.is_everything |= _gift_cards(earlier.products) != _gift_cards(listed.products)
    else:
        history.changes.is_everything |= bool(_gift_cards(listed.products))
    number = history.store_list(encode(record))
    history.changes.has_new_products |= not added.products or added.products.number != number
    added.products = KeptList(number, listed.currency, listed.as_of, listed.columns, is_for_any_line)
    newest = _newest_of_each_outlet(history.with_products).get(added.outlet, added)
    if newest is not added and added is not history.contents.catalog:
        known = "the live shop's" if newest.shop else "that of a later export"
        notes.about_file(f"The stock in these files is not used, since {known} is known.")


class _List:
    """One import's list. It is decoded only if it is asked something."""

    def __init__(self, owner: Import, kept: KeptList, record: bytes) -> None:
        self.owner, self.kept, self._record = owner, kept, record

    @cached_property
    def record(self) -> _ListRecord:
        return _LIST_RECORD.decode(self._record)

    @cached_property
    def has_costs(self) -> bool:
        return any(product.cost is not None for product in self.record.products)

    @cached_property
    def _finders(self) -> list["_Finder"]:
        former = [each.product for each in self.record.former]
        return [
            _Finder(self.record.products),
            _Finder(list({self._identity(each): each for each in former}.values())),
        ]

    @cached_property
    def _former_costs(self) -> dict[object, list[_FormerCost]]:
        by_product = defaultdict(list)
        for each in self.record.former:
            by_product[self._identity(each.product)].append(each)
        return by_product

    def cost_at(self, step: int, sold: Sold) -> Decimal | None:
        """Return the cost that the list had for the line at that step, or else its first later cost."""
        if sold.currency != self.kept.currency or not (self.has_costs or self.record.former):
            return None
        listed_id = sold.product.listed_id if sold.outlet == self.owner.outlet else ""
        if not (
            listed := next(filter(None, (each.find(listed_id, sold.product) for each in self._finders)), None)
        ):
            return None
        former = (
            each.product.cost
            for each in self._former_costs.get(self._identity(listed), ())
            if each.until > step
        )
        return next(former, listed.cost)

    def _identity(self, product: OrderedProduct) -> object:
        """A file's products are numbered by their rows, which move."""
        return product.listed_id if self.owner.shop else product.sku or product.name


class _Finder:
    def __init__(self, products: Sequence[OrderedProduct]) -> None:
        self._products, self._by_id = products, {each.listed_id: each for each in products}

    @cached_property
    def _lookup(self) -> ProductLookup[OrderedProduct]:
        return ProductLookup(self._products)

    def find(self, listed_id: str, product: OrderedProduct) -> OrderedProduct | None:
        return self._by_id.get(listed_id) or self._lookup.find(product.sku, product.name)


class Products:
    """What the lists of the imports in use say of a line."""

    def __init__(self, history: History, same_products: Mapping[str, str]) -> None:
        self._same_products = {lookup_key(name): product for name, product in same_products.items()}
        self._lists = [
            _List(each, each.products, history.read_list(each.products.number))
            for each in history.with_products
            if each.products
        ]
        newest = list(_newest_of_each_outlet(history.with_products).values())
        current = sorted(
            (each for each in self._lists if each.owner in newest), key=lambda each: _rank(each.owner)
        )
        # The currency of the listed prices and stock values. Blank if there is no list.
        self.currency = current[-1].kept.currency if current else ""
        self._current = [each for each in reversed(current) if each.kept.currency == self.currency]
        # A feed with no counts must not hide the counts of another outlet's list.
        self._current.sort(key=lambda each: "stock" not in each.kept.columns)
        self.columns = frozenset[str]().union(*(each.kept.columns for each in self._current))

    @cached_property
    def listed(self) -> list[OrderedProduct]:
        """Every outlet's newest products. One that two outlets list is taken from the newer list."""
        listed: list[OrderedProduct] = []
        for each in self._current:
            taken = {lookup_key(product.sku or product.name) for product in listed}
            listed += [
                structs.replace(product, listed_id=f"{each.owner.outlet}:{product.listed_id}")
                for product in each.record.products
                if not taken or lookup_key(product.sku or product.name) not in taken
            ]
        return listed

    @cached_property
    def _finder(self) -> _Finder:
        return _Finder(self.listed)

    def find(self, sold: Sold) -> OrderedProduct | None:
        product = self._as_listed(sold).product
        return self._finder.find(f"{sold.outlet}:{product.listed_id}", product) if sold.is_goods else None

    def same_as(self, sold: Sold) -> str:
        """Return the name or SKU that the owner gave to these goods, at any outlet or as `outlet:name`."""
        own = (sold.product.sku, sold.product.name, sold.product.group_name) if self._same_products else ()
        keys = (lookup_key(f"{outlet}{text}") for text in own if text for outlet in (f"{sold.outlet}:", ""))
        return next(filter(None, map(self._same_products.get, keys)), "")

    def _as_listed(self, sold: Sold) -> Sold:
        """Goods that are joined to a product, and to no one listed variant, keep their own cost and stock."""
        if not (name := self.same_as(sold)):
            return sold
        meant, own = OrderedProduct(name, name), sold.product
        is_own_better = not self._finder.find("", meant) and self._finder.find(
            f"{sold.outlet}:{own.listed_id}", own
        )
        return sold if is_own_better else structs.replace(sold, product=meant)

    @cached_property
    def _has_gift_cards(self) -> bool:
        return any(each.is_gift_card for each in self.listed)

    def is_gift_card(self, sold: Sold) -> bool:
        return bool(self._has_gift_cards and (listed := self.find(sold)) and listed.is_gift_card)

    def gives_costs(self, *, uses_listed_costs: bool) -> bool:
        """Whether any list has costs for the lines of such a source."""
        return any(
            (uses_listed_costs or each.kept.is_for_any_line or each.owner.recost_step) and each.has_costs
            for each in reversed(self._lists)
        )

    def has_cost(self, sold: Sold) -> bool:
        lists = (
            each for each in reversed(self._lists) if sold.uses_listed_costs or each.kept.is_for_any_line
        )
        return any(each.cost_at(0, self._as_listed(sold)) is not None for each in lists)

    def corrected_cost(self, sold: Sold, step: int) -> Decimal | None:
        """Return the cost that the latest `--recost` gave to a line that first came at this step."""
        lists = [
            each
            for each in self._lists
            if each.owner.recost_step >= step and each.owner.recost_outlet in ("", sold.outlet)
        ]
        lists.sort(key=lambda each: -each.owner.recost_step)
        return _first_known([each.cost_at(each.owner.recost_step, self._as_listed(sold)) for each in lists])

    def first_cost(self, sold: Sold, step: int, own_import: int) -> Decimal | None:
        """Return the cost that was known when the line first came, or else the first that became known."""
        lists = [each for each in self._lists if sold.uses_listed_costs or each.kept.is_for_any_line]
        known = [each for each in lists if each.owner.step <= step]
        known.sort(
            key=lambda each: (
                each.owner.number == own_import,
                each.owner.outlet == sold.outlet,
                each.owner.step,
            )
        )
        for each in (*reversed(known), *(each for each in lists if each.owner.step > step)):
            if (cost := each.cost_at(step, self._as_listed(sold))) is not None:
                return cost
        return None


def _newest_of_each_outlet(imports: Sequence[Import]) -> dict[str, Import]:
    return {each.outlet: each for each in sorted((each for each in imports if each.products), key=_rank)}


def _rank(each: Import) -> tuple[object, ...]:
    """A live shop's list counts as newer than any file's."""
    return bool(each.shop), each.products and each.products.as_of, each.number


def _gift_cards(products: Sequence[OrderedProduct]) -> set[str]:
    return {product.name for product in products if product.is_gift_card}


def _cost_entry(product: OrderedProduct) -> tuple[object, ...]:
    return product.sku, product.name, product.cost


def _first_known(costs: Sequence[Decimal | None]) -> Decimal | None:
    return next((cost for cost in costs if cost is not None), None)
