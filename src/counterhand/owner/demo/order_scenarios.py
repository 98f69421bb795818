"""Scenarios for made-up orders: the six problems, harmless look-alikes, and the ordinary order."""

from counterhand.owner.demo.order_builder import DAY, HOUR, WORDS, OrderBuilder, Scenario
from counterhand.snapshots.orders.model import Cause

# A problem order's age range: within the 30-day event log, but old enough for all its events plus a week.
INCIDENT_AGE = (12 * DAY, 24 * DAY)


def ordinary(builder: OrderBuilder) -> None:
    builder.order()
    if builder.pay():
        builder.deliver()


def at_the_market(builder: OrderBuilder) -> None:
    """It is paid for and taken away at once."""
    builder.method, builder.delivery_cents = "pickup", 0
    builder.order(may_use_promo=False)
    if builder.pay(provider=builder.rng.choice(("cash", None))):
        builder.status = "delivered"


def _double_charge(builder: OrderBuilder) -> None:
    builder.order()
    builder.pay()
    builder.pay()
    builder.deliver()


def _stuck_in_delivery(builder: OrderBuilder) -> None:
    builder.order()
    builder.pay()
    builder.ship(1, arrives=False)


def _promo_not_applied(builder: OrderBuilder) -> None:
    builder.order(may_use_promo=False)
    builder.promo_code = builder.rng.choice(WORDS["expired_promos"])
    builder.log("promo_rejected", f"Code {builder.promo_code} rejected: the offer has ended")
    builder.pay()
    builder.deliver()


def _refund_not_arrived(builder: OrderBuilder) -> None:
    builder.order(builder.shelf.on_hand)
    builder.pay()
    builder.after(HOUR, 6 * HOUR)
    builder.close("cancelled", "cancelled", "Cancelled at the customer's request")
    builder.after(60, HOUR)
    builder.log("refund_failed", "Refund not sent: the payment provider timed out")


def _out_of_stock_cancel(builder: OrderBuilder) -> None:
    missing = builder.rng.choice(builder.shelf.sold_out)
    builder.order(builder.shelf.on_hand, also=missing)
    builder.pay()
    builder.after(2 * HOUR, 20 * HOUR)
    builder.close("cancelled", "auto_cancel", f"Cancelled: {missing.sku} is out of stock")
    builder.refund()


def _payment_failed(builder: OrderBuilder) -> None:
    builder.order()
    for _ in range(builder.rng.randint(1, 3)):
        builder.fail_to_pay()
    builder.after(DAY, DAY)
    builder.close("cancelled", "auto_cancel", "Cancelled: not paid within 24 hours")


INCIDENTS: dict[Cause, Scenario] = {
    "double_charge": _double_charge,
    "stuck_in_delivery": _stuck_in_delivery,
    "promo_not_applied": _promo_not_applied,
    "refund_not_arrived": _refund_not_arrived,
    "out_of_stock_cancel": _out_of_stock_cancel,
    "payment_failed": _payment_failed,
}


def cancelled_and_refunded(builder: OrderBuilder) -> None:
    """The cause is unknown once the order's events have expired from the log."""
    builder.order(builder.shelf.on_hand)
    if builder.pay() and builder.after(HOUR, 6 * HOUR):
        builder.close("cancelled", "cancelled", "Cancelled at the customer's request")
        builder.refund()


def _split_payment(builder: OrderBuilder) -> None:
    builder.order()
    on_gift_card = builder.total_cents // builder.rng.choice((2, 3, 10))
    if builder.pay(on_gift_card, "gift_card") and builder.pay(builder.total_cents - on_gift_card):
        builder.deliver()


def _retry_after_failure(builder: OrderBuilder) -> None:
    builder.order()
    if builder.fail_to_pay() and builder.pay():
        builder.deliver()


def _duplicate_refunded(builder: OrderBuilder) -> None:
    builder.order()
    if builder.pay() and builder.pay():
        builder.refund()
        builder.deliver()


def _no_known_total(builder: OrderBuilder) -> None:
    """A phone order whose items were never entered."""
    builder.method, builder.delivery_cents = "phone order", 0
    builder.log("created", f"Order {builder.id} entered by staff")
    if builder.pay(2500, "bank_transfer") and builder.pay(2500, "bank_transfer"):
        builder.deliver()


def _slow_parcel(builder: OrderBuilder) -> None:
    builder.order()
    if builder.pay():
        builder.ship(builder.rng.randint(16, 20))


def _cancelled_before_payment(builder: OrderBuilder) -> None:
    builder.order()
    if builder.after(DAY, DAY):
        builder.close("cancelled", "auto_cancel", "Cancelled: not paid within 24 hours")


def _partly_refunded(builder: OrderBuilder) -> None:
    builder.order()
    if builder.pay() and builder.deliver() and builder.after(DAY, 4 * DAY):
        builder.refund(builder.items_cents // 5)


def _returned(builder: OrderBuilder) -> None:
    builder.order(builder.shelf.on_hand)
    if builder.pay() and builder.deliver() and builder.after(3 * DAY, 10 * DAY):
        builder.close("refunded", "return_received", "The goods came back unused")
        builder.refund()


# Each scenario's frequency per thousand orders.
LOOK_ALIKES: dict[Scenario, int] = {
    _split_payment: 25,
    _retry_after_failure: 30,
    _duplicate_refunded: 6,
    _slow_parcel: 10,
    _cancelled_before_payment: 35,
    cancelled_and_refunded: 12,
    _partly_refunded: 12,
    _returned: 12,
    _no_known_total: 0,
}
