"""Reading the names of a snapshot's goods and labels, so that a question's words can be told from them."""

from counterhand.owner.ask.planning.names import ShopNames
from counterhand.snapshots.orders.metrics.definitions import ORDER_DIMENSIONS, SALES_FILTERS
from counterhand.snapshots.orders.reader import OrdersReader

# Where two have a value of one name, the earlier is meant.
_LABELS = ("promo_code", "category", "brand", "outlet", "channel", "payment_method", "region")


def names_in(reader: OrdersReader) -> ShopNames:
    def products() -> list[str]:
        rows = reader.variants()
        names = [row[field] for row in rows for field in ("product_name", "name", "sku")]
        # What follows a comma is a size or a colour, which alone names no product.
        return [name.partition(",")[0] for name in names]

    def labels() -> dict[str, list[str]]:
        dimensions = [*(SALES_FILTERS[name] for name in _LABELS), ORDER_DIMENSIONS["carrier"]]
        return {
            each.name: [
                each.name_of(part)
                for key in reader.keys_of(each).values()
                for part in (key.split(",") if each.is_list else [key])
            ]
            for each in dimensions
        }

    return ShopNames(products, labels)
