"""The rule that turns a source's stock count and stated availability into a status."""

from decimal import Decimal

from msgspec import Struct

from counterhand.snapshots.catalog.model import StockStatus


class Stock(Struct, frozen=True, array_like=True):
    is_tracked: bool = True
    quantity: Decimal | None = None
    sells_when_out: bool = False
    stated: StockStatus | None = None

    @property
    def is_sold_out(self) -> bool:
        """Whether the source says that it cannot be bought, which wins over any quantity."""
        return self.stated is StockStatus.OUT_OF_STOCK


def stock_status(stock: Stock, low_stock_threshold: int) -> StockStatus:
    if stock.stated in (StockStatus.OUT_OF_STOCK, StockStatus.BACKORDER, StockStatus.PREORDER):
        return stock.stated
    if not stock.is_tracked:
        return stock.stated or StockStatus.IN_STOCK
    if stock.quantity is None:
        return stock.stated or StockStatus.UNKNOWN
    if stock.quantity > low_stock_threshold:
        return StockStatus.IN_STOCK
    if stock.quantity > 0:
        return StockStatus.LOW_STOCK
    return StockStatus.BACKORDER if stock.sells_when_out else StockStatus.OUT_OF_STOCK
