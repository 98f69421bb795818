"""Questions about what comes first or last."""

from collections.abc import Iterator

from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.days import APRIL, JUNE, LAST_WEEK, MAY
from counterhand.owner.evals.plain.readings import Readings, asked
from counterhand.owner.evals.truth import Truth


def cases(truth: Truth) -> Iterator[Case]:
    readings = Readings(truth)
    of, goods, by_money = readings.ranking, ["product", "variant"], ["net_sales"]
    yield asked(22, "en", "top 3 prodcuts by net sales this month", of(goods, by_money, JUNE, places=3))
    yield asked(
        23, "de", "was war der bestseller im april", of(goods, ["net_sales", "revenue", "units"], APRIL)
    )
    yield asked(24, "es", "¿Qué día de la semana tuvo más pedidos en mayo?", of(["weekday"], ["orders"], MAY))
    yield asked(
        25,
        "fr",
        "quel pays a le moins rapporté le mois dernier",
        of(["country"], by_money, MAY, ascending=True),
    )
    yield asked(
        26,
        "ru",
        "какая категория принесла больше всего денег в апреле",
        of(["category"], ["net_sales", "revenue"], APRIL),
    )
    yield asked(27, "en", "biggest order last week?", readings.largest_order(LAST_WEEK))
