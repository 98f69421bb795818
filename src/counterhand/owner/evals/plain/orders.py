"""Questions about which orders, one order, and the event log."""

from collections.abc import Iterator

from counterhand.owner.evals import causes, checks, phrases
from counterhand.owner.evals.cases import Case, Wanted
from counterhand.owner.evals.plain.readings import Expected, Readings, about, asked, contents
from counterhand.owner.evals.truth import TrueOrder, Truth, money


def cases(truth: Truth) -> Iterator[Case]:
    for kind in (_lists, _one_order, _events):
        yield from kind(truth)


def _lists(truth: Truth) -> Iterator[Case]:
    def with_cause(cause: str) -> Expected:
        return _listed(
            truth, truth.with_cause(cause), Wanted("list_orders", {"signal": cause}, takes_any_range=True)
        )

    unshipped = [order for order in truth.orders if order.status == "paid"]
    yield asked(32, "fr", "quels colis sont bloqués en livraison", with_cause("stuck_in_delivery"))
    yield asked(
        33,
        "de",
        "Welche Bestellungen sind bezahlt, aber noch nicht verschickt?",
        _listed(truth, unshipped, Wanted("list_orders", {"status": "paid"})),
    )
    yield asked(34, "es", "pedidos en los que no se aplicó el cupón", with_cause("promo_not_applied"))
    yield asked(
        35, "ru", "какие заказы отменились из-за того что не было товара", with_cause("out_of_stock_cancel")
    )
    yield asked(
        36,
        "fr",
        "Combien de commandes sont encore en attente de paiement ?",
        Readings(truth).with_status("new"),
    )


def _one_order(truth: Truth) -> Iterator[Case]:
    moving = [order for order in truth.orders if order.status == "shipped" and not order.cause][-1]
    of_two_lines = next(order for order in truth.untroubled()[20:] if len(order.lines) == 2)
    unpaid, owed = truth.with_cause("payment_failed")[1], truth.with_cause("refund_not_arrived")[1]
    plain = truth.untroubled()[12]
    yield asked(37, "de", f"status bestellung {moving.id}", about(moving, phrases.IS_ON_ITS_WAY))
    yield asked(38, "es", f"que llevaba el pedido {of_two_lines.id}", contents(of_two_lines))
    yield asked(
        39,
        "fr",
        f"pourquoi la commande {unpaid.id} a été annulée ?",
        about(unpaid, causes.cause(unpaid.cause)),
    )
    yield asked(
        40, "en", f"customer on #{owed.id} is angry, whats going on", about(owed, causes.cause(owed.cause))
    )
    yield asked(
        41, "ru", f"какая прибыль с заказа {plain.id}", about(plain, checks.number(money(plain.profit_cents)))
    )


def _events(truth: Truth) -> Iterator[Case]:
    def search(words: str) -> Wanted:
        return Wanted(
            "search_events", {"query": words}, takes_any_range=True, spellings={"query": words.split()[0]}
        )

    def mentioning(word: str) -> Expected:
        return _listed(truth, [order for order in truth.orders if order.mentions(word)], search(word))

    declines = sum(order.mentions("insufficient funds") for order in truth.orders)
    yield asked(49, "en", "which orders have a comment mentioning a gift", mentioning("gift"))
    yield asked(50, "ru", "найди в комментариях слово buzzer, в каких заказах оно есть", mentioning("buzzer"))
    yield asked(
        51,
        "fr",
        'combien de fois "insufficient funds" apparait dans le journal des événements ?',
        Expected([[search("insufficient funds")]], [checks.number(declines)], is_guessable=True),
    )


def _listed(truth: Truth, orders: list[TrueOrder], way: Wanted) -> Expected:
    only = checks.just_orders([order.id for order in orders], [order.id for order in truth.orders])
    return Expected([[way]], [only] if orders else [only, phrases.FINDS_NONE])
