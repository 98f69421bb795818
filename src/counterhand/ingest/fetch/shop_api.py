"""What the APIs of all live shops give."""

from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel

from counterhand.ingest.formats.json_records import JsonObject


class ShopFacts(BaseModel):
    name: str = ""
    url: str = ""
    country: str = ""
    currency: str = ""
    timezone: str = ""
    # Why the credentials cannot read these, and what to do. Blank if they can.
    products_problem: str = ""
    orders_problem: str = ""
    # Whether the stock of each location can be read.
    sees_locations: bool = False
    # True if no product seems to have a public address.
    may_have_password: bool = False
    # Whether the ID of an order's customer can be read.
    sees_customers: bool = False
    # Whether the shop's policies, and its other pages, can be read.
    sees_policies: bool = False
    sees_pages: bool = False
    # Set if the shop shows only the orders of so many days.
    visible_days: int | None = None
    # Each category's path by its ID, where products give only the last name of it.
    categories: dict[str, str] = {}
    # By tax class, what a price is multiplied by to give the one that shoppers see.
    tax_factors: dict[str, Decimal] = {}


class Page(NamedTuple):
    records: list[JsonObject]
    # Where to go on from, if the reading is cut off after this page.
    position: str


class ShopPage(NamedTuple):
    """A page or policy that the shop has published."""

    handle: str
    title: str
    html: str


class RemoteOrder(NamedTuple):
    id: str
    # What the shop and its customers call it.
    number: str
    # It changes when the order does.
    version: str


class Bookmark(NamedTuple):
    """A place in the changes to a shop's products or orders. Two of different series cannot be compared."""

    series: str
    change: int
