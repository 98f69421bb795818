"""Questions whose answer is one figure, or one figure in two ranges."""

from collections.abc import Iterator

from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.days import (
    APRIL,
    JUNE,
    LAST_14_DAYS,
    LAST_30_DAYS,
    LAST_WEEK,
    MAY,
    THIS_WEEK,
    YESTERDAY,
)
from counterhand.owner.evals.plain.readings import ORDERS, PROFIT, SALES, UNITS, Readings, asked
from counterhand.owner.evals.truth import Truth


def cases(truth: Truth) -> Iterator[Case]:
    readings = Readings(truth)
    for kind in (_totals, _sales_figures, _filtered, _compared):
        yield from kind(readings)


def _totals(readings: Readings) -> Iterator[Case]:
    of = readings.figure
    yield asked(1, "en", "revenue yesterday", of(["revenue"], YESTERDAY))
    yield asked(2, "ru", "прибыль за прошлую неделю", of(PROFIT, LAST_WEEK))
    yield asked(
        3, "de", "Wie hoch war der Umsatz vom 10. bis 20. April?", of(SALES, ("2026-04-10", "2026-04-20"))
    )
    yield asked(4, "es", "cuantos pedidos llevamos esta semana", of(ORDERS, THIS_WEEK))
    yield asked(5, "fr", "CA du mois dernier", of(SALES, MAY))
    yield asked(6, "en", "how many orders got canceled in april", readings.with_status("cancelled", APRIL))
    yield asked(
        7, "de", "wieviele bestellungen hatten wir am 2. juni", of(ORDERS, ("2026-06-02", "2026-06-02"))
    )
    yield asked(
        8, "fr", "Quel bénéfice avons-nous réalisé sur les 30 derniers jours ?", of(PROFIT, LAST_30_DAYS)
    )


def _sales_figures(readings: Readings) -> Iterator[Case]:
    of = readings.figure
    yield asked(9, "ru", "средний чек в мае", of(["average_order_value"], MAY))
    yield asked(10, "en", "how much did we give away in discounts last month", of(["discounts"], MAY))
    yield asked(11, "es", "¿Cuánto cobramos por gastos de envío en abril?", of(["shipping"], APRIL))
    yield asked(12, "de", "wie viel prozent marge hatten wir letzten monat", of(["margin_percent"], MAY))
    yield asked(13, "fr", "montant des retours en mai", of(["returns", "refunded"], MAY))
    yield asked(14, "es", "ventas netas de los ultimos 14 dias", of(["net_sales"], LAST_14_DAYS))


def _filtered(readings: Readings) -> Iterator[Case]:
    of = readings.figure
    yield asked(
        15, "en", "how many headlamps did we sell in may", of(UNITS, MAY, product="Rechargeable Headlamp")
    )
    yield asked(16, "ru", "на какую сумму продали в Канаду за прошлый месяц", of(SALES, MAY, country="CA"))
    yield asked(17, "de", "umsatz über den marketplace diesen monat", of(SALES, JUNE, channel="marketplace"))
    yield asked(
        18, "es", "cuantas veces se uso el codigo TRAIL15 en mayo", of(ORDERS, MAY, promo_code="TRAIL15")
    )
    yield asked(
        19, "fr", "combien de commandes depuis l'Allemagne en avril ?", of(ORDERS, APRIL, country="DE")
    )
    yield asked(
        20,
        "ru",
        "Сколько штук Aurora Running Jacket продано с 1 по 14 июня?",
        of(UNITS, ("2026-06-01", "2026-06-14"), product="Aurora Running Jacket"),
    )
    yield asked(
        21,
        "fr",
        "ventes nettes de la catégorie Camping la semaine derniere",
        of(["net_sales"], LAST_WEEK, category="Camping"),
    )


def _compared(readings: Readings) -> Iterator[Case]:
    of = readings.comparison
    yield asked(28, "en", "How did net sales in May compare with April?", of(["net_sales"], MAY, APRIL))
    yield asked(
        29,
        "de",
        "anzahl bestellungen letzte woche im vergleich zur woche davor",
        of(ORDERS, LAST_WEEK, ("2026-06-01", "2026-06-07")),
    )
    yield asked(
        30, "ru", "сравни средний чек за прошлый месяц с позапрошлым", of(["average_order_value"], MAY, APRIL)
    )
    yield asked(
        31,
        "es",
        "compara las ventas de ayer con las de anteayer",
        of(SALES, YESTERDAY, ("2026-06-15", "2026-06-15")),
    )
