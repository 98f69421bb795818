"""The wording of answers: a language's, with the names of what a plan can want."""

from counterhand.core import wording

# The figure of `sales_report` for each that a plan can want.
SALES = {
    "sales": "net_sales",
    "orders": "orders",
    "units": "units",
    "average_order": "average_order_value",
    "gross_sales": "gross_sales",
    "discounts": "discounts",
    "returns": "returns",
    "shipping": "shipping",
    "tax": "tax",
    "tips": "tips",
    "total_sales": "total_sales",
    "gross_profit": "gross_profit",
    "margin": "margin_percent",
    "returning_customers": "returning_orders",
}


class Wording(wording.Wording):
    def figure(self, want: str) -> str:
        """Return the label of what a plan wants, which may be a figure under a name of its own."""
        return self.label("figure", SALES.get(want, want))

    def definition(self, want: str) -> str:
        return self.say(SALES.get(want, want), "definitions")
