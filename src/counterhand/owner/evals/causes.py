"""Which cause of an order's trouble an answer names, in five languages."""

import re

from counterhand.owner.evals.checks import Check, plain

_IN_ENGLISH_OR_RUSSIAN = {
    "double_charge": r"double.?charg|duplicate|(charged|paid|billed) (\w+ ){0,2}(twice|two times|2 times)"
    r"|(2|two) payments succeeded[^\n]{0,200}too much|двойн|дубл|(спис|плат|"
    r"плач)\w* (\w+ ){0,2}(дважды|два раза)"
    r"|(дважды|повторно) (\w+ )?(спис|о?плат|о?плач)",
    "stuck_in_delivery": r"stuck|stalled|(not|n't) (been )?(moved|updated|moving)|no (movement|updates?)"
    r"|застрял|завис|не (двига|движ|перемеща|обновля)|без движения",
    "promo_not_applied": r"(promo|code|coupon|discount)[^.]{0,90}"
    r"(not.applied|n't applied|rejected|expired|ended)"
    r"|(not|n't) (\w+ )?appl[^.]{0,40}(promo|code|coupon|discount)|(rejected|expired) (promo|code|coupon)"
    r"|(код|скидк|купон|промо)[^.]{0,90}(не (был.? )?(примен|сработ|учт)|отклон|ист[её]к|закончил|отверг)"
    r"|не (был.? )?(примен|сработ)[^.]{0,40}(код|скидк)",
    "refund_not_arrived": r"refund[^.]{0,60}(not.(\w+ )?(arrive|sent|issued|processed|received|made|complete)"
    r"|failed|never|timed out)|(no|failed|missing) refund|no money (\w+ ){0,2}(back|refunded|returned)"
    r"|(not|n't|never) (\w+ ){0,2}refund|money[^.]{0,30}(not|n't|never) (\w+ )?(return|back)"
    r"|(возврат|деньги|средств)[^.]{0,60}не (был.? )?(верну|возвращ|пост|при[шх]|отправ|произв|"
    r"прош|выполн|получ)"
    r"|не (был.? )?(верну|возвращ|получ|произв)[^.]{0,40}(деньг|денег|средств|возврат)",
    "out_of_stock_cancel": r"out.of.stock|sold out|no stock|(not|n't) in stock|lack of stock"
    r"|(нет|не было) (\w+ )?(в наличии|на складе)|отсутств[^.]{0,50}(склад|наличи|товар)|закончил[^.]{0,30}"
    r"(товар|склад)|товар[^.]{0,50}(закончил|отсутств)|распродан",
    "payment_failed": r"(payments?|card)[^.]{0,50}(?<!refund )(?<!refund_)(fail|declined|unsuccessful)"
    r"|(failed|declined|unsuccessful) payment|(оплат|плат[её]ж)[^.]{0,60}(не прош|отклон|не удал|неудач)"
    r"|(неудач|отклон)\w+ (\w+ )?(оплат|плат[её]ж)|не удал\w+ оплат",
}
_IN_GERMAN = {
    "double_charge": r"doppel|(zweimal|zwei mal|mehrfach) (\w+ ){0,2}(abgebucht|belastet|bezahlt|berechnet)",
    "stuck_in_delivery": r"\b(steckt|stecken|hängt|hängen)\b|fest(steck|häng)|steckengeblieben"
    r"|nicht (mehr )?bewegt|keine (bewegung|aktualisierung)",
    "promo_not_applied": r"(code|gutschein|rabatt)[^.]{0,90}"
    r"(nicht (angewe|angewa|eingelöst|berücksichtigt|abgezogen)|abgelehnt|abgelaufen)",
    "refund_not_arrived": r"(erstattung|rückzahlung)[^.]{0,60}"
    r"(nicht|nie\b|fehl|ausgeblieben|steht (noch )?aus)"
    r"|(nicht|nie|kein\w*|fehlende|ausstehende) (\w+ ){0,2}\w*(erstatt|zurückgezahlt|rückzahlung)",
    "out_of_stock_cancel": r"ausverkauft|vergriffen|nicht (mehr )?(auf lager|vorrätig|lieferbar)"
    r"|(kein|fehlend)\w* (lager)?bestand",
    "payment_failed": r"\b(zahlung|karte)[^.]{0,60}(fehlgeschlagen|abgelehnt|gescheitert|schlug\w* fehl)"
    r"|(fehlgeschlagen|abgelehnt)\w+ zahlung",
}
_IN_SPANISH = {
    "double_charge": r"(cobr|carg|pag)\w+ (\w+ ){0,2}(dos veces|doble|duplicad)|doble (cobro|cargo|pago)",
    "stuck_in_delivery": r"atascad|atorad|estancad|sin (movimiento|actualiza)|no se (ha movido|mueve)",
    "promo_not_applied": r"(código|cupón|descuento)[^.]{0,90}(no (\w+ ){0,2}aplic|sin aplicar|rechaz|caduc)"
    r"|no (\w+ ){0,2}aplic[^.]{0,40}(código|cupón|descuento)",
    "refund_not_arrived": r"reembolso[^.]{0,60}(no (\w+ ){0,2}(lleg|envi|realiz|recib|proces)|fall|pendiente)"
    r"|\b(no|sin|nunca) (\w+ ){0,3}(reembols|devuelto|devolvi)",
    "out_of_stock_cancel": r"agotad|(sin|falta de|no había) (stock|existencias)",
    "payment_failed": r"\b(pago|tarjeta)[^.]{0,60}(fall[óaoi]|rechaz|deneg)|(fall|rechaz)\w+ (\w+ ){1,2}pago",
}
_IN_FRENCH = {
    "double_charge": r"(débit|factur|pay|prélev)\w+ (\w+ ){0,2}(deux fois|en double)"
    r"|double (débit|paiement|prélèvement|facturation)",
    "stuck_in_delivery": r"bloqué|coincé|(pas|plus) bougé|ne bouge (pas|plus)|sans (mouvement|mise à jour)",
    "promo_not_applied": r"(code|coupon|remise|réduction)[^.]{0,90}"
    r"((pas|non) (été )?appliqu|refus|rejet|expiré)",
    "refund_not_arrived": r"remboursement[^.]{0,60}"
    r"((pas|jamais|non) (\w+ )?(arriv|envoy|effectu|reçu|parvenu)"
    r"|échou|manquant)|\b(pas|jamais|non|sans|aucun) (\w+ ){0,2}rembours",
    "out_of_stock_cancel": r"rupture|épuisé|(plus|pas) en stock",
    "payment_failed": r"\b(paiement|carte)[^.]{0,60}(échou|échec|refus|rejet|pas abouti)"
    r"|(échec|refus)\w* (\w+ ){1,3}paiement",
}
_CAUSES = {
    name: "|".join([pattern, _IN_GERMAN[name], _IN_SPANISH[name], _IN_FRENCH[name]])
    for name, pattern in _IN_ENGLISH_OR_RUSSIAN.items()
}
# "There is no double charge" names none. "It has not moved and is stuck" names one.
_DENIED = re.compile(
    r"(?i)\b(no|not|never|nothing|\w+n't|не|нет|nicht|kein\w*|ningún|pas|aucune?)\s+"
    r"((?!(and|but|и|но|und|aber|y|pero|et|mais)\b)\w+\s+){0,6}?"
    r"(double|twice|duplicat|stuck|out of stock|payments? failed|дважды|двойн|застрял"
    r"|doppel|zweimal|ausverkauft|doble|dos veces|duplicad|atascad|agotad|deux fois|bloqué|rupture)\w*"
)
_ALL_IS_WELL = re.compile(
    r"(?i)\bno (problem|issue)|nothing (went|is) wrong|проблем нет|нет проблем|в порядке"
    r"|keine? problem|in ordnung|(ningún|sin|no hay) problema|(aucun|pas de) problème"
)
# Said of the first, the second only tells how it came about or what followed.
_TOLD_WITH = {
    "refund_not_arrived": "payment_failed",
    "payment_failed": "refund_not_arrived",
    "double_charge": "refund_not_arrived",
}


def cause(wanted: str | None) -> Check:
    def holds(answer: str) -> bool:
        said = _DENIED.sub("", plain(answer))
        named = {name for name, pattern in _CAUSES.items() if re.search(pattern, said, re.IGNORECASE)}
        if not wanted:
            return not named
        return named - {_TOLD_WITH.get(wanted)} == {wanted} and not _ALL_IS_WELL.search(said)

    return Check(f"names the cause {wanted} and no other" if wanted else "names no cause", holds)


DENIES_A_DOUBLE_CHARGE = Check(
    "denies a double charge",
    lambda answer: (
        cause(None).holds(answer)
        and bool(re.match(r"\W*(No|Non|Nein|Нет)\b", answer) or _DENIED.search(plain(answer)))
    ),
)
