"""Everything that a shopper reads is in the shop's language."""

import re
from datetime import UTC, datetime
from string import Formatter

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from counterhand.locales import CODES, language_file
from counterhand.settings.loading import Settings
from counterhand.shoppers.mail.templates import BUILTIN_TEMPLATES, MessageTemplates
from tests.serve.http.signin.driving import Assistant, code_in, query_of
from tests.shoppers.driving import CREATE, JACKET, link_in

ENGLISH = re.compile(r"(?i)\b(?:the|you|your|and|is|to|for|of|sign|with|this|that|when|hours)\b")
PHRASES = language_file("en")["shoppers"]
ITEM = "<i>{x}</i>"
CLIENT = {
    "name": ITEM,
    "host": "a.example",
    "publisher": "a.example",
    "permissions": ["read", "alerts", "orders"],
}
SIGN_IN = {"visit": "v", "email": "a@b.example", "problem": "", "wait_minutes": 0, "digits": 8, "minutes": 10}
SIGN_IN |= {"reason": "", "way_back": "/", "way_back_host": "a.example", "client": None, "is_decided": False}
CLIENTS = [None, *(CLIENT | {"is_on_this_device": each} for each in (True, False))]
BOTH = (True, False)
PAGES = [
    *(
        ("signin.html", SIGN_IN | {"step": s, "client": c})
        for s in ("address", "code", "consent")
        for c in CLIENTS
    ),
    *(
        ("signin.html", SIGN_IN | {"step": "address", "problem": problem, "wait_minutes": minutes})
        for problem in PHRASES["problems"]
        for minutes in (1, 60, 600)
    ),
    *(
        ("signin.html", SIGN_IN | {"step": s})
        for s in ("lost", "elsewhere", "refused", "busy", "down", "signed_out")
    ),
    ("signin.html", SIGN_IN | {"step": "lost", "is_decided": True}),
    *(
        ("page.html", {"state": state, "new_link": "", "item": ITEM})
        for state in (
            "pending",
            "active",
            "closed",
            "subscribed",
            "unsubscribed",
            "resubscribed",
            "invalid",
            "down",
        )
    ),
    *(("page.html", {"state": "closed", "new_link": each, "item": ITEM}) for each in PHRASES["new_link"]),
    *(
        (
            "front.html",
            {"server": server, "address": "https://a.example", "shop_url": "https://b.example"}
            | dict.fromkeys(("has_sign_in", "signs_in_by_code", "shows_orders"), is_on),
        )
        for server in ("storefront", "services")
        for is_on in BOTH
    ),
]
RESTOCK = {
    "item": ITEM,
    "price": "1234.50",
    "currency": "EUR",
    "price_per": "100 g",
    "url": "/",
    "image_url": "/",
}
MAILS = [
    ("restock", RESTOCK),
    ("test_mail", {}),
    *(("confirmation", {"item": ITEM, "confirm_url": "/", "hours": hours}) for hours in (1, 24)),
    *(
        ("signin_code", {"code": "1", "minutes": 10, "site": "a.example", "is_sign_out": each})
        for each in BOTH
    ),
]


def templates_in(language, tmp_path, name="Kelvane"):
    return MessageTemplates(tmp_path, Settings(shop={"language": language, "name": name}))


def mail_of(templates, kind, facts):
    return templates.message(
        "id", kind, "a@b.example", facts, datetime.now(UTC), link_base="https://a.example"
    )


def visible(html):
    tree = LexborHTMLParser(html)
    assert not tree.css("i"), "A value was not escaped."
    return tree.body.text()


@pytest.mark.parametrize("name", ["Kelvane", ""])
@pytest.mark.parametrize("language", CODES)
def test_every_page_and_mail_in_every_language(tmp_path, language, name):
    templates, texts = templates_in(language, tmp_path, name), []
    for file, facts in PAGES:
        html = templates.render(file, facts | {"unsubscribe_url": None})
        assert f'<html lang="{language}">' in html
        texts.append(visible(html))
    for kind, facts in MAILS:
        mail = mail_of(templates, kind, facts)
        texts += [f"{mail.subject} {mail.text}", visible(mail.html)]
    for text in (re.sub(r"https://\S+", "", each) for each in texts):
        assert bool(ENGLISH.search(text)) == (language == "en"), text
    used = {file for file, _ in PAGES} | {kind for kind, _ in MAILS} | {"layout.html", "pages.css"}
    assert all(
        path.name in used or path.name.partition(".")[0] in used for path in BUILTIN_TEMPLATES.iterdir()
    )


@pytest.mark.parametrize("language", CODES)
def test_each_language_has_every_phrase_with_the_same_values(language):
    def shape(found):
        if isinstance(found, dict):
            return {key: shape(each) for key, each in found.items() if key != "price"}
        if isinstance(found, list):
            return list(map(shape, found))
        return {name.replace("from_now", "duration") for _, name, _, _ in Formatter().parse(found) if name}

    assert shape(language_file(language)["shoppers"]) == shape(PHRASES)


@pytest.mark.parametrize(
    ("language", "price", "time"),
    [
        ("en", "1234.50 EUR per 100 g", "within 24 hours"),
        ("de", "1.234,50 € pro 100 g", "in 24 Stunden"),
        ("fr", "1 234,50 € les 100 g", "dans 24 heures"),
        ("ru", "1 234,50 € за 100 g", "через 24 часа"),
        ("it", "1234.50 EUR per 100 g", "within 24 hours"),
    ],
)
def test_prices_and_times_are_written_as_the_language_writes_them(tmp_path, language, price, time):
    templates = templates_in(language, tmp_path)
    assert price in " ".join(mail_of(templates, *MAILS[0]).text.split())
    assert time in " ".join(mail_of(templates, *MAILS[3]).text.split())


def test_a_shopper_of_a_french_shop_meets_no_english(alerts, builtin, page, web):
    builtin.settings["shop"]["language"] = "fr"
    alerts.stock(title="Veste")
    server, seen, mails = builtin.serve(), [], alerts.mail.received
    web.answer = lambda _: "Bonjour"
    claude = Assistant(builtin, server, redirect_uris=[f"{web.url}/cb"])

    def press(button, heading=None):
        seen.append(page.locator("body").inner_text())
        page.get_by_role("button", name=button).click()
        if heading:
            expect(page.get_by_role("heading")).to_have_text(heading)
            seen.append(page.locator("body").inner_text())

    page.goto(server.url)
    seen.append(page.locator("body").inner_text())
    page.goto(str(claude.open(redirect_uri=f"{web.url}/cb").page.url))
    page.get_by_label("Adresse e-mail").fill("anne@example.com")
    press("M’envoyer un code", "Consultez vos e-mails")
    page.get_by_label("Code").fill(code_in(mails[-1]))
    press("Continuer", re.compile("Autoriser cet assistant"))
    press("Autoriser")
    page.wait_for_url("**/cb?code=*")
    token = claude.exchange(query_of(page.url)["code"], redirect_uri=f"{web.url}/cb")["access_token"]

    (question,) = (each["params"] for each in server.call(token, CREATE, JACKET)["inputRequests"].values())
    seen += [question["message"], question["requestedSchema"]["properties"]["confirm"]["title"]]
    assert seen[-1] == "Oui, je suis d’accord"
    server.call(token, CREATE, JACKET, can_ask=False)
    page.goto(link_in(mails[-1], "confirm"))
    press("Confirmer", "Votre alerte est activée")
    alerts.stock(title="Veste", medium=5)
    alerts.deliver()
    assert mails[-1]["Subject"] == "Veste (M) est de nouveau en stock chez Kelvane"
    page.goto(link_in(mails[-1], "unsubscribe"))
    press("Me désabonner", "Votre désabonnement est fait")

    seen += [f"{mail['Subject']} {mail.get_body(['plain']).get_content()}" for mail in mails]
    assert len(mails) == 3
    assert ENGLISH.findall(re.sub(r"https?://\S+", "", " ".join(seen))) == []
