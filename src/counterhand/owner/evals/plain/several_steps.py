"""Questions that need two calls, or the question before them."""

from collections.abc import Iterator

from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.days import APRIL, LAST_WEEK, MAY
from counterhand.owner.evals.plain.readings import (
    ORDERS,
    PROFIT,
    UNITS,
    Expected,
    Readings,
    asked,
    contents,
)
from counterhand.owner.evals.truth import Truth


def cases(truth: Truth) -> Iterator[Case]:
    yield from _two_calls(truth)
    yield from _follow_ups(truth)


def _two_calls(truth: Truth) -> Iterator[Case]:
    readings = Readings(truth)
    yield asked(
        52,
        "de",
        "Was war in der teuersten Bestellung im Mai drin?",
        Expected(readings.largest_order(MAY).needs, []),
        contents(truth.largest(MAY)),
    )
    yield asked(
        53,
        "es",
        "cuanto stock queda de MUG-TITAN y cuantas unidades se vendieron en mayo",
        readings.stock("MUG-TITAN"),
        readings.figure(UNITS, MAY, product="Titanium Mug"),
    )
    yield asked(
        54,
        "ru",
        "Сколько граммов TEA-SMOKE и сколько TEA-MINT осталось на складе?",
        readings.stock("TEA-SMOKE"),
        readings.stock("TEA-MINT"),
    )


def _follow_ups(truth: Truth) -> Iterator[Case]:
    of = Readings(truth).figure
    order = next(order for order in truth.untroubled()[40:] if len(order.lines) == 2)
    yield asked(55, "en", "and april?", of(["net_sales"], APRIL), earlier=["net sales in may"])
    yield asked(
        56,
        "de",
        "und nur aus Großbritannien?",
        of(ORDERS, MAY, country="GB"),
        earlier=["Wie viele Bestellungen hatten wir im Mai?"],
    )
    yield asked(
        57,
        "fr",
        "et il y avait quoi dedans ?",
        contents(order),
        earlier=[f"statut de la commande {order.id}"],
    )
    yield asked(58, "es", "y el beneficio?", of(PROFIT, LAST_WEEK), earlier=["ingresos de la semana pasada"])
