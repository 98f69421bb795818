"""Which of the five languages an answer is in, by its script and its commonest words."""

import re
from collections import Counter
from functools import cache
from typing import Literal

from babel import Locale

from counterhand.owner.demo.order_builder import WORDS
from counterhand.owner.evals.goods import SHELF

Language = Literal["en", "ru", "de", "es", "fr"]
LANGUAGES: tuple[Language, ...] = ("en", "ru", "de", "es", "fr")

# Function words, and the nouns of which a one-line answer may wholly consist.
_COMMON: dict[Language, str] = {
    "en": """the a an of in on for to from with by and or is are was were has have had it its this that there
        no not i we you your can cannot last order orders sales revenue profit stock total net price units
        product products sold average discounts left shipped delivered status""",
    "de": """der die das den dem des ein eine einen im in am an vom von bis zum zur mit für aus auf bei und
        oder ist sind war waren was hat haben wurde wurden es gibt nicht kein keine ich wir sie kann noch nur
        bestellung bestellungen umsatz nettoumsatz gewinn bestand lager lagerbestand preis stück artikel
        produkte marge versandt verschickt ausverkauft status""",
    "es": """el la los las un una de del al a en con por para y o es son fue fueron está están hay ha han se
        no que su sus este esta puedo pedido pedidos ventas netas ingresos beneficio ganancia precio stock
        existencias unidades producto productos envío total cuesta quedan""",
    "fr": """le la les l un une de d du des au aux à a en dans sur avec par pour et ou est sont été il y ne n
        pas que qui ce cette je nous vous peux aucun aucune commande commandes ventes nettes chiffre bénéfice
        prix stock unités produit produits retours remboursements total reste pays fois""",
}
_LETTERS: dict[Language, str] = {"de": "[äöüß]", "es": "[ñáíóú¿¡]", "fr": "[àèêçùûôœ]"}
_QUOTED = r'"[^"\n]*"|“[^”\n]*”|„[^“\n]*“|«[^»\n]*»|`[^`\n]*`'
_CODES = r"\b[A-Z][A-Z\d-]+\b|\w+_\w+"


def is_in(language: Language, answer: str) -> bool:
    """An answer of nothing but figures and the shop's own names is in any language."""
    text = _not_its_own().sub(" ", answer).lower()
    if re.search("[а-яё]{3}", text):
        return language == "ru"
    words = re.findall(r"[^\W\d]+", text)
    scores = Counter({each: sum(word in _vocabulary(each) for word in words) for each in _COMMON})
    scores.update({each: len(re.findall(letters, text)) for each, letters in _LETTERS.items()})
    if best := max(scores.values()):
        return scores[language] == best
    return language == "en" or all(len(word) < 3 for word in words)


@cache
def _vocabulary(language: Language) -> frozenset[str]:
    locale = Locale(language)
    names = [*locale.months["format"]["wide"].values(), *locale.days["format"]["wide"].values()]
    names += [locale.territories[code] for code in WORDS["countries"]]
    return frozenset(" ".join([_COMMON[language], *names]).lower().split())


@cache
def _not_its_own() -> re.Pattern[str]:
    names = {name for goods in SHELF for name in (goods.name, goods.group_name, goods.category) if name}
    names.update(carrier for *_, carriers in WORDS["delivery"] for carrier in carriers)
    return re.compile("|".join([_QUOTED, *map(re.escape, sorted(names, key=len, reverse=True)), _CODES]))
