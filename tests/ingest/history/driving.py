"""An owner at the command line, with small files of each kind."""

import json
import os
from itertools import count

from tests.driving import run
from tests.ingest.sources.shopify.order_exports import order
from tests.orders_shop import NOW

WITH_IDS = ("order_id=Order", "created_at=Date", "name=Item", "unit_price=Price")
WITHOUT_IDS = WITH_IDS[1:]
ETSY_ORDERS = """\
Sale Date,Order ID,Buyer User ID,Number of Items,Date Shipped,Ship State,Ship Country,Currency,Order Value,\
Discount Amount,Shipping,Sales Tax,Order Total,Card Processing Fees,Payment Method
06/01/26,3001,ann,2,06/03/26,CO,United States,USD,30.00,0.00,5.00,0.00,38.00,1.39,Credit Card
06/02/26,3002,bo,1,,Nowhere Lane,United States,USD,10.00,0.00,0.00,0.00,10.00,0.55,PayPal
"""
ETSY_ITEMS = """\
Sale Date,Item Name,Buyer,Quantity,Price,Discount Amount,Order Shipping,Item Total,Currency,Transaction ID,\
Date Paid,Date Shipped,Order ID
06/01/26,Ring,Ann Madeup (ann),1,20.00,0.00,5.00,20.00,USD,1,06/01/2026,06/03/2026,3001
06/01/26,Box for Ann Madeup,Ann Madeup (ann),1,10.00,0.00,0.00,10.00,USD,2,06/01/2026,06/03/2026,3001
06/02/26,Pin,Bo Madeup (bo),1,10.00,0.00,0.00,10.00,USD,3,06/02/2026,,3002
"""


def mugs(number, total, day="2026-06-10", **changes):
    """An order of Shopify's export, for one mug."""
    fields = {
        "Id": str(5_000_000 + number),
        "Email": f"buyer{number}@example.com",
        "Created_at": f"{day} 10:00:00 -0700",
        "Total": total,
        "Shipping": "0",
        "Lineitem_name": "Mug",
        "Lineitem_sku": "MUG",
        "Lineitem_price": total,
    }
    return order(number, **fields | changes)


def mug_costing(cost):
    header = "Handle,Title,Vendor,Option1 Value,SKU,Price,Cost per item,Inventory tracker,Inventory quantity"
    return f"{header}\nmug,Mug,Kelvane,Default Title,MUG,20,{cost},shopify,{cost}\n"


def sheet(*rows, has_ids=True):
    return "\n".join([f"{'Order,' * has_ids}Date,Item,Price", *rows, ""])


class Owner:
    def __init__(self, books):
        self.books, self.home, self._files = books, books.home, count(1)

    def file(self, content):
        """Each file is a minute newer than the last."""
        path = self.books.file(f"file{(number := next(self._files))}.csv", content)
        os.utime(path, (NOW.timestamp() + 60 * number,) * 2)
        return path

    def run(self, *arguments):
        done = run(*arguments, env=os.environ | {"COUNTERHAND_SHOP__CURRENCY": "USD"})
        self.said = " ".join((done.stdout + done.stderr).split())
        return done

    def does(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, self.said
        return done.stdout

    def imports(self, *arguments, columns=()):
        """An argument of several lines is a file's content."""
        self.does(*self._import(arguments, columns))

    def is_refused(self, *arguments, columns=()):
        assert self.run(*self._import(arguments, columns)).returncode == 1, self.said
        return self.said

    def _import(self, arguments, columns):
        given = (self.file(each) if "\n" in str(each) else each for each in arguments)
        return "import", "orders", *given, *(f"--column={each}" for each in columns)

    def listed(self):
        return json.loads(self.does("import", "list", "--json"))["imports"]

    def call(self, tool, **arguments):
        """Ask a new server, which cannot answer from a snapshot that it still has open."""
        return self.books.serve().call(tool, **arguments)

    def totals(self):
        return {each["id"]: each["total"] for each in self.call("list_orders", limit=50)["orders"]}

    def sales(self, **arguments):
        (totals,) = self.call("sales_report", **arguments)["totals"]
        return totals
