"""What the shop of `eval` sells: the usual goods, and some whose names hold a report's words."""

from counterhand.owner.demo.order_builder import GOODS, Goods

_MISLEADING = (
    ("MOUNT-PHONE", "Phone Mount", "Accessories", "pcs", 22.00, 7.40, 37),
    ("PEN-CLICK", "Click Pen", "Accessories", "pcs", 4.50, 1.10, 212),
    ("POT-STOCK", "Stock Pot", "Camping", "pcs", 41.00, 17.20, 19),
    ("TOP-TANK", "Tank Top", "Shirts", "pcs", 26.00, 8.90, 54),
    ("HAMMOCK-NET", "Net Hammock", "Camping", "pcs", 68.00, 29.00, 12),
    ("BAG-WEEKEND", "Weekend Bag", "Packs", "pcs", 89.00, 36.50, 27),
    ("BOOK-ADDRESS", "Address Book", "Accessories", "pcs", 12.00, 3.80, 66),
)
SHELF = (*GOODS, *(Goods(number, *fields) for number, fields in enumerate(_MISLEADING, len(GOODS) + 1)))
