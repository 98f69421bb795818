"""The fields that an owner can name a column for, and suggesting the likely ones."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Literal

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import clean_line, comma_list, quoted, quoted_cell
from counterhand.ingest.formats.dates import looks_like_a_date
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.numbers import is_amount, without_minus
from counterhand.ingest.formats.tables import Table, candidate_tables

Kind = Literal["products", "orders"]

_NAME = (
    "productname itemname producttitle name title product item description nombre producto nome produto nom "
    "produit artikel bezeichnung produkt наименование название товар"
)
_SKU = (
    "sku productsku itemsku customlabelsku stockcode productcode itemcode itemnumber reference code codigo "
    "артикул"
)
_PRICE = (
    "unitprice price retailprice sellingprice currentprice pricetaxincluded regularprice saleprice listprice "
    "priceeach itemprice precio preço preco prix preis prezzo prijs цена"
)
_CATEGORY = "category productcategory categories categoria categoría catégorie kategorie type категория"
_QUANTITY = "quantity qty cantidad quantidade quantité quantità menge anzahl aantal количество"
# For each field, the headers that suggest it, the likeliest first.
_HEADERS: dict[Kind, dict[str, str]] = {
    "products": {
        "name": _NAME,
        "price": _PRICE,
        "sku": _SKU,
        "quantity": f"availablequantity stockquantity {_QUANTITY} currentstock stocklevel instock stock "
        "inventory onhand estoque bestand остаток",
        "category": _CATEGORY,
        "brand": "brand brandname manufacturer make marca marque marke бренд",
        "description": "description productdescription itemdescription descripción descrição beschreibung "
        "описание",
        "visible": "visible isvisible productvisible productonline published active active01 enabled online",
        "size": "size talla tamanho taille größe размер",
        "color": "color colour cor couleur farbe цвет",
        "compare_at_price": "compareatprice oldprice",
        "barcode": "barcode gtin ean upc",
        "url": "url producturl link",
        "image_url": "imageurl imagelink",
    },
    "orders": {
        "order_id": "orderid ordernumber orderno order invoiceno invoicenumber invoice receipt transactionid "
        "pedido",
        "created_at": "createdat orderdate invoicedate saledate date datetime fecha data datum дата",
        "name": _NAME,
        "sku": _SKU,
        "quantity": f"{_QUANTITY} quantityordered unitssold units",
        "unit_price": _PRICE,
        "country": "country shipcountry shippingcountry customercountry país pays land страна",
        "status": "orderstatus status",
        "amount": "linetotal itemtotal",
        "unit_cost": "unitcost",
        "category": _CATEGORY,
        "currency": "currency",
        "customer": "customerid customeremail",
    },
}
_AMOUNTS = ("price", "unit_price", "amount", "unit_cost", "compare_at_price")
_ROWS_TO_JUDGE = 50


def fields_of(kind: Kind) -> list[str]:
    return list(_HEADERS[kind])


def named_table(file: SourceFile, kind: Kind, columns: Mapping[str, str]) -> Table:
    """Return the table whose header has every named column."""
    for field in columns:
        if field not in _HEADERS[kind]:
            raise CounterhandError(
                Notice("no_such_field", text=quoted(field), kind=kind, names=", ".join(_HEADERS[kind]))
            )
    headers = list(filter(None, columns.values()))
    best: Table | None = None
    for table in candidate_tables(file):
        if all(map(table.has, headers)):
            return table
        if not best or sum(map(table.has, headers)) > sum(map(best.has, headers)):
            best = table
    if not best:
        raise CounterhandError(Notice("not_a_table", name=file.name))
    missing = next(header for header in headers if not best.has(header))
    near = get_close_matches(missing, best.header.cells, 1)
    raise CounterhandError(
        f"{file.name} has no column {quoted(missing)}.{f' Is it {quoted_cell(near[0])}?' if near else ''} "
        f"Its columns: {listed_headers(best)}."
    )


def listed_headers(table: Table) -> str:
    return comma_list(map(quoted_cell, filter(str.strip, table.header.cells)), 60)


def likeliest_table(tables: list[Table], kind: Kind) -> Table | None:
    """Return the table whose header has the most known words, or else the widest table."""
    known = {key for keys in _HEADERS[kind].values() for key in keys.split()}
    widest = None
    for table in tables:
        if not widest or (table.header.number <= 5 and len(table.keys) > 2 * len(widest.keys)):
            widest = table
    best = max(tables, key=lambda table: len(known.intersection(table.keys)), default=None)
    return best if best and len(known.intersection(best.keys)) > 1 else widest


def likely_columns(table: Table, kind: Kind) -> dict[str, str]:
    """Suggest a header for each field. This is only ever shown to the owner, and never applied."""
    rows = list(islice(table.rows(), _ROWS_TO_JUDGE))
    likely: dict[str, int] = {}
    for field, keys in _HEADERS[kind].items():
        for column in (table.keys.index(key) for key in keys.split() if key in table.keys):
            values = [text for row in rows if (text := row.cell(column))]
            if column not in likely.values() and 2 * sum(_fits(field, text) for text in values) > len(values):
                likely[field] = column
                break
    return {field: clean_line(table.header.cells[column]) for field, column in likely.items()}


def _fits(field: str, text: str) -> bool:
    if field in (*_AMOUNTS, "quantity"):
        return is_amount(without_minus(text))
    if field in ("url", "image_url"):
        return text.startswith("http")
    return looks_like_a_date(text) if field == "created_at" else field != "name" or not text.isdecimal()
