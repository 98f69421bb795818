"""Whether a shop's own message gives a lack of stock as its reason."""

import re

from counterhand.core.text import lookup_key

# The message of an event where the source gives only that reason, or its own words are not kept.
OUT_OF_STOCK_REASON = "Reason: out of stock"

_GOODS = r"\b(?:items?|products?|goods|articles?|sku|variant|size)\b"
_STOCK = r"(?:stocks?|inventory)"
# The item's name may come between "item" and "unavailable", but these other subjects may not.
_OTHER_SUBJECTS = (
    "customer|buyer|recipient|courier|carrier|gateway|provider|payment|address|deliver|shipping|because"
    "|получател|покупател|клиент|курьер|адрес|срок|врем"
)
_NAME = rf"(?:(?!{_OTHER_SUBJECTS}|[.,] )[^;:!]){{0,50}}"

_PHRASES = (
    rf"out of {_STOCK}|sold ?out|stock ?outs?|oversold|\boos\b",
    r"(?:not|no longer) (?:in stock|on hand|stocked)",
    rf"\b(?:no|zero|insufficient|not enough|lack of|short of|short on) (?:more |available )?{_STOCK}",
    rf"{_STOCK}:? (?:is |was |has |had |level:? )*(?:0\b|zero|short|exhausted|depleted|gone)",
    rf"(?:{_GOODS}|{_STOCK}){_NAME}(?:unavailable|not available|no longer available|r[au]n out)",
    rf"\bunavailable {_GOODS}|\b(?:none|nothing|no units) left|warehouse (?:has|had) (?:none|no |r[au]n out)",
    r"(?:\bнет|не было|не оказалось|не хвати\w+|отсутств\w+)(?: \S+){0,4} (?:в наличии|на складе)",
    r"(?:в наличии|на складе) (?:нет\b|не оказал|отсутств|закончил|не хвати)|распродан",
    r"(?:\bнет|нехватк\w+|недостаточно|закончил\w+|отсутств\w+)(?: нужн\w+)? (?:товар|позици|остат)",
    rf"(?:товар|позици|остат){_NAME}(?:кончил|отсутств)\w+\b(?! (?:срок|врем|реквизит|получател|клиент))",
    r"нулев\w+ остат|остат\w+:? (?:равен )?(?:0\b|нул)",
    r"немає (?:в|у) наявності|немає на складі",
    r"ausverkauft|nicht (?:mehr )?(?:auf lager|vorrätig|lieferbar)|vergriffen",
    r"rupture de stock|(?:stock|article|produit) (?:est )?épuisé|plus en stock|stock insuffisant",
    r"(?<!tiempo )agotad[oa]|sin (?:stock|existencias)|fuera de stock",
    r"(?<!tempo )(?<!prazo )esgotad[oa]|sem e?sto(?:que|ck)|(?:fora|falta) de estoque",
    r"esaurit[oaie]|uitverkocht|niet (?:meer )?op voorraad|brak (?:w magazynie|towaru|na stanie)|stokta yok",
    r"在庫切れ|在庫なし|品切れ|欠品|缺货|缺貨|库存不足|售罄|품절",
)
_ANY_PHRASE = re.compile("|".join(_PHRASES))
_NEGATION = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bне|\bnicht|\bno está)(?: (?:an?|due to|because of|being))? $"
)


def says_out_of_stock(message: str) -> bool:
    text = re.sub(r"[-_= ]+", " ", lookup_key(message))
    return any(not _NEGATION.search(text[: found.start()][-30:]) for found in _ANY_PHRASE.finditer(text))
