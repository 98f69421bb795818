"""True and false, as exports write them and as a spreadsheet saves them in its own language."""

from counterhand.core.text import lookup_key

_TRUE = (
    "1 TRUE YES WAHR VRAI VERDADERO VERO VERDADEIRO WAAR SANT SAND SANN TOSI PRAWDA PRAVDA IGAZ DOĞRU "
    "ADEVĂRAT CERT ΑΛΗΘΕΣ ΑΛΗΘΗΣ ИСТИНА ІСТИНА"
)
_FALSE = (
    "0 FALSE NO FALSCH FAUX FALSO ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA HAMIS YANLIŞ FALS "
    "ΨΕΥΔΕΣ ΨΕΥΔΗΣ ЛОЖЬ ХИБНІСТЬ"
)
# Keyed by `lookup_key`.
FLAGS = dict.fromkeys(lookup_key(_TRUE).split(), True) | dict.fromkeys(lookup_key(_FALSE).split(), False)
# Also as people type them into a sheet.
TYPED_FLAGS = (
    FLAGS
    | dict.fromkeys(
        ("y", "x", "ja", "oui", "si", "sí", "sì", "sim", "tak", "ano", "igen", "kyllä", "да"), True
    )
    | dict.fromkeys(("n", "nein", "non", "nee", "nej", "nei", "não", "nie", "ne", "нет"), False)
)
