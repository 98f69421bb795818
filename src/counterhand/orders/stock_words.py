"""Whether a shop's own message gives a lack of stock as its reason."""

import re

from counterhand.core.text import lookup_key

_GOODS = r"(?:items?|products?|goods|articles?|sku|variant|size)"
_STOCK = r"(?:stocks?|inventory)"
_PHRASES = (
    rf"out of {_STOCK}|sold ?out|stock ?outs?|oversold|\boos\b|(?:not|no longer) (?:in stock|"
    r"on hand|stocked)",
    r"\b(?:no|zero|insufficient|not enough|lack of|short of|short on|ran out of) (?:more |"
    rf"available )?{_STOCK}",
    rf"{_STOCK} (?:is |was |has |had |level )*(?:0\b|zero|short|exhausted|depleted|unavailable|"
    r"r[au]n out|gone)",
    rf"\b{_GOODS}\b[^.;,]{{0,60}}(?:unavailable|not available|no longer available|r[au]n out)",
    rf"\bunavailable {_GOODS}|\b(?:none|nothing|no units) left|warehouse (?:has|had) (?:none|no |r[au]n out)",
    r"(?:нет|не было|не оказалось|отсутств\w+)(?: [\w«»\"]+){0,4} (?:в наличии|на складе)|"
    r"распродан|нет остатк",
    r"(?:в наличии|на складе) (?:нет\b|не оказал|отсутств|закончил)|нехватк\w+ товар|недостаточно товар",
    r"(?:товар|позици|остат)[^.;]{0,60}(?:закончил|кончил|отсутств)|(?:закончил|"
    r"отсутств)\w+ (?:товар|позици)",
    r"немає (?:в|у) наявності|немає на складі",
    r"ausverkauft|nicht (?:mehr )?(?:auf lager|vorrätig|lieferbar)|vergriffen",
    r"rupture de stock|épuisé|plus en stock|stock insuffisant",
    r"agotad[oa]|sin (?:stock|existencias)|fuera de stock",
    r"esgotad[oa]|sem e?sto(?:que|ck)|(?:fora|falta) de estoque",
    r"esaurit[oaie]|uitverkocht|niet (?:meer )?op voorraad|brak (?:w magazynie|towaru|na stanie)|stokta yok",
    r"在庫切れ|在庫なし|品切れ|欠品|缺货|缺貨|库存不足|售罄|품절",
)
_SAYS_SO = re.compile("|".join(_PHRASES))
_DENIED = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bне|\bnicht|\bno está)(?: (?:an?|due to|because of|being))? $"
)


def says_out_of_stock(message: str) -> bool:
    text = re.sub(r"[-_:= ]+", " ", lookup_key(message))
    return any(not _DENIED.search(text[: found.start()][-30:]) for found in _SAYS_SO.finditer(text))
