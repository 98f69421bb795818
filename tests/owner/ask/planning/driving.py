"""Parsing a question with no model, in a shop whose names collide with the language's words."""

from datetime import UTC, date

from counterhand.core.wording import Wording
from counterhand.owner.ask.planning.following import Earlier
from counterhand.owner.ask.planning.names import ShopNames
from counterhand.owner.ask.planning.planner import Planner
from counterhand.owner.ask.planning.spelling import spelled
from counterhand.owner.ask.trace import Trace
from counterhand.settings.shop import ShopSettings

TODAY = date(2026, 6, 17)
PRODUCTS = ["Phone Mount", "Click Pen", "Stock Pot", "Tank Top", "Weekend Bag", "Best Day", "Mug", "PACK-18"]
LABELS = {"category": ["Camping"], "promo_code": ["SUMMER20"], "channel": ["web"], "carrier": ["Bluefox"]}
SHOP = ShopNames(lambda: [*PRODUCTS, "Aurora Running Jacket", "Cake Stand"], lambda: LABELS)


def query_of(*questions, language="en", shop=SHOP):
    """Each question follows the one before it. Returns the last one's query."""
    earlier = None
    for question in questions:
        trace = Trace(question=question, provider="", model="")
        earlier = Earlier(
            Planner(ShopSettings(), shop, TODAY, earlier, language).query(question, None, trace)
        )
    return earlier.query


def in_english(query):
    return spelled(query, Wording("en", UTC)).replace("“", '"').replace("”", '"').replace(", 2026", "")
