"""Transactions that are no payments themselves, but change what an order's payments came to."""

from collections.abc import Sequence

from counterhand.ingest.orders.model import ZERO, Payment, time_of

# The statuses that they are staged with. Change is cash handed back at the till.
STEPS = CHANGE, AUTHORIZATION, VOID = "change", "authorization", "void"


def apply_change(payments: Sequence[Payment], change: Sequence[Payment]) -> list[Payment]:
    """Take each amount of change off the last sale that is larger. Return those that have no such sale."""
    unused = []
    for each in change:
        amount = each.amount or ZERO
        if sales := [sale for sale in _sales(payments, each) if (sale.amount or ZERO) > amount]:
            sales[-1].amount = (sales[-1].amount or ZERO) - amount
        else:
            unused.append(each)
    return unused


def apply_voids(
    payments: Sequence[Payment], authorizations: Sequence[Payment], voids: Sequence[Payment]
) -> None:
    """A void calls off an authorization that is not wholly captured, or else the last sale before it."""
    for void in sorted(voids, key=time_of):
        reserved, sales = (
            [each for each in _sales(some, void) if not void.created_at or time_of(each) <= time_of(void)]
            for some in (authorizations, payments)
        )
        captures = (each for each in sales if reserved and time_of(each) >= time_of(reserved[0]))
        is_open = sum(each.amount or ZERO for each in reserved) > sum(
            each.amount or ZERO for each in captures
        )
        # Shopify gives some voids an amount of 0.
        if called_off := reserved if is_open else [s for s in sales if void.amount in (s.amount, 0, None)]:
            called_off[-1].status = "voided"


def _sales(payments: Sequence[Payment], step: Payment) -> list[Payment]:
    """Return the payments that succeeded at the step's provider, oldest first."""
    return sorted(
        (p for p in payments if p.status == "succeeded" and p.provider == step.provider), key=time_of
    )
