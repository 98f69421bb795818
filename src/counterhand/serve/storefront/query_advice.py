"""Telling a model that it wrote a condition in the query, where it is only words. English only."""

import re

_ADVICE = {
    r"\b(?:cheapest|(?:least|most) expensive|newest|latest)\b": "To order the results, use `sort`.",
    r"\b(?:under|below|over|above|less than|up to) (?:[$€£]\d|\d+ ?(?:$|[$€£?.]|dollars|euros|pounds))": (
        "To limit the price, use `min_price` or `max_price`."
    ),
    r"\b(?:on sale|discounted|marked down)\b": "For what is marked down, use `on_sale`.",
    r"\bin stock\b": "For what is in stock, use `in_stock_only`.",
    r"^what (?:do|does) (?:you|the shop|this shop) (?:sell|have|stock)\W*$": "To browse, give no `query`.",
}


def misplaced_conditions(query: str) -> list[str]:
    advice = [text for pattern, text in _ADVICE.items() if re.search(pattern, query, re.IGNORECASE)]
    return ["The query is only matched as words.", *advice] if advice else []
