"""The fields that an owner can name a column for, and suggesting the likely ones."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Literal

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import clean_line, comma_list, quoted, quoted_cell
from counterhand.ingest.formats.dates import is_serial_date, looks_like_a_date
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.numbers import is_amount, without_minus
from counterhand.ingest.formats.tables import Table, candidate_tables

Kind = Literal["products", "orders", "services"]

_NAME = (
    "productname itemname lineitemname producttitle itemtitle product item producto produto produit artikel "
    "produkt наименование товар"
)
# These name the goods in a list of products, and as often a person in a list of sales or payments.
_VAGUE_NAME = "name title description nombre nome nom bezeichnung название"
# A table with such a header is about people.
_OF_PEOPLE = re.compile("mail|phone|address|customer|buyer|client|payer|transaction|lastname")
_SKU = (
    "sku productsku itemsku lineitemsku customlabelsku stockcode productcode itemcode itemnumber "
    "reference code codigo артикул"
)
_PRICE = (
    "unitprice price retailprice sellingprice currentprice pricetaxincluded regularprice saleprice listprice "
    "priceeach itemprice lineitemprice precio preço preco prix preis prezzo prijs цена"
)
_CATEGORY = "category productcategory categories categoria categoría catégorie kategorie категория"
_BRAND = "brand brandname manufacturer make marca marque marke бренд"
_QUANTITY = "quantity qty cantidad quantidade quantité quantità menge anzahl aantal количество"
# These are a line's amount only where the table has no price.
_VAGUE_AMOUNT = "amount gross total"
# For each field, the headers that suggest it, the likeliest first.
_HEADERS: dict[Kind, dict[str, str]] = {
    "products": {
        "name": f"{_NAME} {_VAGUE_NAME}",
        "price": _PRICE,
        "sale_price": "specialprice",
        "sku": _SKU,
        "quantity": f"availablequantity stockquantity {_QUANTITY} currentstock stocklevel instock stock "
        "inventory onhand estoque bestand остаток",
        "category": f"{_CATEGORY} type",
        "brand": _BRAND,
        "description": "description productdescription itemdescription descripción descrição beschreibung "
        "описание",
        "visible": "visible isvisible productvisible productonline published active active01 enabled online",
        "size": "size talla tamanho taille größe размер",
        "color": "color colour cor couleur farbe цвет",
        "compare_at_price": "compareatprice oldprice",
        "barcode": "barcode gtin ean upc",
        "url": "url producturl link",
        "image_url": "imageurl imagelink",
        "cost": "cost unitcost costprice costperitem purchaseprice",
    },
    "orders": {
        "order_id": "orderid ordernumber orderno order invoiceno invoicenumber invoice receipt transactionid "
        "pedido",
        "created_at": "createdat orderdate invoicedate saledate date datetime fecha data datum дата",
        "name": f"{_NAME} description what",
        "sku": _SKU,
        "quantity": f"{_QUANTITY} lineitemquantity quantityordered unitssold units howmany",
        "unit_price": _PRICE,
        "country": "country shipcountry shippingcountry customercountry país pays land страна",
        "status": "orderstatus financialstatus status",
        "amount": f"linetotal itemtotal {_VAGUE_AMOUNT}",
        "unit_cost": "unitcost",
        "category": _CATEGORY,
        "currency": "currency",
        "customer": "customerid customeremail",
        "discount": "discountamount discount discounts",
        "shipping": "shipping shippingamount shippingcost postage delivery",
        "tax": "tax taxes taxamount salestax vat gst",
        "total": "ordertotal grandtotal total",
        "refund": "amountrefunded refundedamount refundamount refunded refund",
        "fee": "fee fees paymentfee",
        "region": "shippingprovince shippingstate shipstate province",
        "channel": "channel saleschannel",
        "promo_code": "discountcode promocode couponcode coupon",
        "payment_method": "paymentmethod paidby paidwith",
        "brand": _BRAND,
    },
    "services": {
        "name": "servicename service treatment class session leistung behandlung servicio prestation услуга "
        f"item {_VAGUE_NAME.replace(' description', '')}",
        "id": "serviceid id",
        "summary": "summary description servicedescription descripción descrição descrizione beschreibung "
        "описание",
        "category": f"{_CATEGORY} categoryname type",
        "price": f"{_PRICE} tarif стоимость",
        "duration": "duration durationmin durationminutes durationhours minutes length time dauer duración "
        "durée "
        "durata длительность",
        "booking_url": "bookingurl bookinglink bookingpage",
        "inputs": "inputs whattobring",
        "exclusions": "exclusions notincluded",
        "tags": "tags keywords",
        "visible": "visible onlinebooking bookable published active enabled online",
    },
}
_AMOUNTS = (
    *("price", "sale_price", "compare_at_price", "unit_price", "amount", "unit_cost", "cost", "quantity"),
    *("discount", "shipping", "tax", "total", "refund", "fee"),
)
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
            refuse_if_headless(table)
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
            is_unsafe = _may_mislead(table, kind, field, table.keys[column], likely)
            # A row with no ID would be left out.
            is_unsafe |= field == "order_id" and 10 * len(values) < 9 * len(rows)
            if (
                not is_unsafe
                and column not in likely.values()
                and 2 * sum(_fits(kind, field, text) for text in values) > len(values)
            ):
                likely[field] = column
                break
    return {field: clean_line(table.header.cells[column]) for field, column in likely.items()}


def _may_mislead(table: Table, kind: Kind, field: str, key: str, likely: Mapping[str, int]) -> bool:
    """Whether this header may hold something else than the field. `likely` has the fields before it."""
    if field == "name" and key in _VAGUE_NAME.split():
        has_goods = any(each in table.keys for each in f"{_SKU} {_QUANTITY}".split())
        return not has_goods if kind == "orders" else any(map(_OF_PEOPLE.search, table.keys))
    if field == "sale_price":
        # Its dates may be over.
        return any(each.startswith(key) and each != key for each in table.keys)
    if field == "total":
        return not likely.keys() & {"tax", "shipping"}
    return field == "amount" and key in _VAGUE_AMOUNT.split() and "unit_price" in likely


def refuse_if_headless(table: Table) -> None:
    """Raise if the header is like the rows below it: a number or a date above every column of those."""

    def is_value(text: str) -> bool:
        return is_amount(without_minus(text)) or looks_like_a_date(text)

    columns = [
        column
        for column in range(len(table.header.cells))
        if (values := [text for row in table.sample if (text := row.cell(column))])
        and all(map(is_value, values))
    ]
    headers = list(filter(None, map(table.header.cell, columns)))
    if headers and all(map(is_value, headers)):
        raise CounterhandError(
            f"{table.file_name} seems to have no header row: row {table.header.number} has numbers where the "
            "names of its columns should be. Add a row of names above it, such as Item and Price."
        )


def _fits(kind: Kind, field: str, text: str) -> bool:
    # A service's price may be "from 180" or "POA".
    if field in _AMOUNTS and kind != "services":
        return is_amount(without_minus(text))
    if field in ("url", "image_url"):
        return text.startswith("http")
    if field == "created_at":
        return looks_like_a_date(text) or is_serial_date(text)
    return field != "name" or not (text.isdecimal() or "@" in text)
