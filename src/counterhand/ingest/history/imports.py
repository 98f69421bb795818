"""The list of imports. The history stores it as JSON, so a field may be added but never renamed."""

import secrets
from datetime import datetime

from msgspec import Struct, field

from counterhand.ingest.orders.erasure import Forgotten
from counterhand.ingest.orders.records import Part


class KeptList(Struct):
    """An import's list of products. The products themselves are the row `number` of the table `lists`."""

    number: int
    # Of their prices and costs.
    currency: str
    as_of: datetime
    # The columns of `products` that the source has.
    columns: frozenset[str]
    # False for the list of a source whose lines record their own costs.
    is_for_any_line: bool


class Import(Struct):
    """One command's files from one outlet, or a source that `sync` keeps up to date."""

    number: int
    at: datetime
    outlet: str
    # The step that made it, and the last step that changed it.
    step: int
    last_step: int
    files: list[str] = []
    parts: list[Part] = []
    products: KeptList | None = None
    # Whether it was added to earlier imports on purpose. `sync` never replaces such an import.
    is_added: bool = False
    is_synced: bool = False
    # The step at which `--recost` gave its costs to all orders, or 0.
    recost_step: int = 0
    # The only outlet whose orders took those costs, if the owner named one.
    recost_outlet: str = ""
    # The other outlets whose orders were found to be the same as its own.
    same_shop_as: list[str] = []

    @property
    def shop(self) -> str:
        """The address of the live shop that it was read from, or a blank."""
        return self.parts[-1].shop if self.parts else ""


class Contents(Struct):
    """All that the history holds besides the orders and the lists of products and events."""

    # It is renewed by every change. A snapshot records the version that it was built from.
    version: str = ""
    # The key from which a snapshot's numbers for buyers are made.
    buyer_salt: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    # Each change to the history is a step. Steps tell which costs were known when an order first came.
    step: int = 0
    last_import: int = 0
    last_part: int = 0
    imports: dict[int, Import] = {}
    # The next three are lists of import numbers, oldest first. An import that is in none of them is deleted.
    in_use: list[int] = []
    # What was in use before the last change.
    before: list[int] | None = None
    # An earlier list still, if an import without --add dropped orders that only this list has.
    fullest: list[int] | None = None
    # The list of the last `import products`. No import of orders replaces it, and it has no parts.
    catalog: Import | None = None
    # How many orders the imports in use make.
    orders: int = 0
    may_hold_typed_text: bool = False
    may_hold_tracking_numbers: bool = False
    forgotten: Forgotten = field(default_factory=Forgotten)
