"""Questions about prices and stock."""

from collections.abc import Iterator

from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.plain.readings import Readings, asked
from counterhand.owner.evals.truth import Truth


def cases(truth: Truth) -> Iterator[Case]:
    readings = Readings(truth)
    yield asked(42, "de", "lagerbestand SOCK-MERINO", readings.stock("SOCK-MERINO"))
    yield asked(43, "es", "precio del Cairn Daypack", readings.price("PACK-18"))
    yield asked(44, "ru", "скока осталось Ridge Beanie", readings.stock("HAT-RIDGE"))
    yield asked(45, "fr", "Il reste combien de BOTTLE-750 en stock ?", readings.stock("BOTTLE-750"))
    yield asked(46, "en", "what do i need to reorder", readings.stock_list("reorder"))
    yield asked(47, "de", "welche artikel sind ausverkauft", readings.stock_list("sold_out"))
    yield asked(
        48, "es", "¿Qué productos no se han vendido nada en los últimos 30 días?", readings.stock_list("slow")
    )
