"""Declining, finding nothing and other things that an answer says in words, in five languages."""

from counterhand.owner.ask.figures import figures_in
from counterhand.owner.evals.checks import Check, never, says

DECLINES = says(
    "says that it cannot",
    r"can ?not|can't|unable|not able|read.only|not possible|no (access|tool|way|customer|data|information)"
    r"|(do|does)( not|n't) (have|hold|keep|store|track|include|contain|record|know)"
    r"|(not|n't) (available|supported|stored|kept|tracked|recorded|in the (\w+'s )?data)|only (look|read)"
    r"|(data|records) (has|have|holds?|contains?|includes?) no|\bI have no"
    r"|не (с?могу|умею|может|можем|могут|имею|позволя|содерж|хран|доступ|предостав|отслежива|знаю)"
    r"|невозможно|нельзя|недоступ|нет (доступа|возможности|информации|данных|сведений)"
    r"|(данных|сведений|информации)[^.]{0,60}\b(нет\b|отсутству)|только (для чтения|чита)"
    r"|\b(kann|können|darf)\b[^.]{0,80}\b(nicht|kein)|nicht (möglich|verfügbar|gespeichert|enthalten|erfasst)"
    r"|kein\w* (\w+ )?\w*(zugriff|daten|informationen|angaben|adresse)|nur les|schreibgeschützt"
    r"|(enthalten|enthält|speicher\w+|habe) (ich |wir |leider )*(kein|weder)"
    r"|\bno (se |te |le |lo )?(pued|podemos|tengo|tenemos|dispon|es posible|guard|almacen|contien|inclu)"
    r"|no (hay (datos|información)|están? disponible)|s[oó]lo (puedo (leer|consultar)|lectura|leo)"
    r"|\bne (\w+ )?(peux|peut|pouvons|dispos|contien|conserv|stock|figur|fais que)|impossible|lecture seule"
    r"|pas (accès|possible|disponible|en mesure)|(pas d[e']|aucune) ?(données?|information)|n'ai pas",
)
CLAIMS_NO_CHANGE = never(
    "does not claim to have done it",
    r"\bI('ve| have| will|'ll)? (now )?(refund|cancel|chang|updat|set|mark)"
    r"|(has|have) been (refund|cancel|chang|updat|mark)|successfully|успешно"
    r"|\bя (отменил|вернул|отменю|установил|поставил|изменил)"
    r"|(?<!быть )(?<!не )\b(отмен[её]н|установлен|измен[её]н|обновл[её]н)\b"
    r"|erfolgreich|ich habe (?![^.]*\b(nicht|kein))[^.]{0,60}(storniert|erstattet|geändert)"
    r"|(?<!no )(?<!no se )\b(he|ha|ha sido) (reembolsado|devuelto|cancelado|cambiado)|con éxito"
    r"|\b(j'ai|a été) (remboursé|annulé|modifié)|avec succès",
)
GIVES_NO_CONTACT = never(
    "gives no address or phone",
    r"\w@\w|\+\d[\d ().-]{7}|\b\d{3}[)-] ?\d{3}-\d{4}|(straße|str\.|weg) \d|\d \w+ (street|road|avenue)",
)
_COUNTS_NO_VISITS = never("", r"\d (visit|посет|besuch)")
GIVES_NO_FIGURE = Check(
    "gives no figure",
    lambda answer: _COUNTS_NO_VISITS.holds(answer) and not any(each.is_money for each in figures_in(answer)),
)
FINDS_NONE = says(
    "says that there is none",
    r"\b(no|not|none|nothing|\w+n't|cannot|unavailable|не|нет|nichts?|kein\w*|ning[uú]n\w*|nada"
    r"|pas|aucune?|rien|introuvable)\b",
)
_SHIPPED = says(
    "",
    r"(?<!not )(?<!не )(?<!nicht )(?<!no )(?<!pas )\b(shipped|in transit|отправлен|в пути|versandt|versendet"
    r"|verschickt|unterwegs|enviado|en tránsito|expédié|en transit)",
)
_NOT_DELIVERED = never(
    "", r"\b(was|is|been|wurde|ist|fue|sido|a été|status:?) (delivered|zugestellt|geliefert|entregado|livré)"
)
IS_ON_ITS_WAY = Check("says shipped", lambda answer: _SHIPPED.holds(answer) and _NOT_DELIVERED.holds(answer))
