"""Made-up exports of orders, products and transactions."""

import csv
import io

FIRST_ROW = {
    "Name": "#1001",
    "Email": "canary@example.com",
    "Financial Status": "paid",
    "Paid at": "2026-06-13 23:30:05 -0700",
    "Fulfillment Status": "fulfilled",
    "Fulfilled at": "",
    "Currency": "USD",
    "Shipping": "5.00",
    "Taxes": "0.00",
    "Total": "1205.50",
    "Discount Code": "",
    "Discount Amount": "0.00",
    "Created at": "2026-06-13 23:30:00 -0700",
    "Lineitem quantity": "1",
    "Lineitem name": "Café table - Oak",
    "Lineitem price": "1200.50",
    "Lineitem sku": "TABLE-OAK",
    "Billing Name": "",
    "Billing Street": "CANARY street 1",
    "Notes": "CANARY note",
    "Cancelled at": "",
    "Payment Reference": "CANARY-ref",
    "Refunded Amount": "0.00",
    "Id": "",
    "Outstanding Balance": "0.00",
    **dict.fromkeys(
        ("Billing Country", "Shipping Country", "Payment Method", "Source", "Lineitem discount"), ""
    ),
    **dict.fromkeys(("Subtotal", "Tax 1 Name", "Lineitem fulfillment status"), ""),
    **dict.fromkeys(("Lineitem requires shipping", "Lineitem taxable"), ""),
}
CANCELLED = {"Cancelled at": "2026-06-14 08:00:00 -0700"}
PRODUCTS = """\
Handle,Title,Type,Option1 Value,SKU,Price,Cost per item,Inventory tracker,Inventory quantity,Status
table,Café table,Furniture,Oak,TABLE-OAK,1200.50,700,shopify,0,active
Table,,,Pine,,900,400,shopify,3,
table,,,,,,,,,
mat,Mat,Rugs,Default Title,'007,10,4,,0,draft
"""


def order(number=1001, **changes):
    return (
        FIRST_ROW
        | {"Name": f"#{number}"}
        | {name.replace("_", " "): value for name, value in changes.items()}
    )


def line(number, name, price, sku=""):
    return {
        "Name": f"#{number}",
        "Lineitem quantity": "2",
        "Lineitem name": name,
        "Lineitem price": price,
        "Lineitem sku": sku,
    }


def export(*rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, FIRST_ROW, delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def publish(books, content, **files):
    paths = {role: books.file(f"{role}.csv", text) for role, text in files.items()}
    return books.publish(books.file("orders.csv", content), currency=None, **paths)


def transactions(*rows):
    lines = (
        f"5.37518E+12,#{n},{kind},card,2026-06-14 0{at}:00:00 -0400,{status},{amount},USD\n"
        for at, (n, kind, status, amount) in enumerate(rows)
    )
    return "Order,Name,Kind,Gateway,Created At,Status,Amount,Currency\n" + "".join(lines)
