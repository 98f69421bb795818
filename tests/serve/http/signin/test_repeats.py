"""A form or a refresh that is sent again has one effect, and gives the same answer."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from tests.serve.http.signin.driving import Assistant, Browser, code_in, query_of, text_of
from tests.shoppers.driving import JACKET, link_in


def twice(browser, path="/signin", **fields):
    """Send one form twice, as a double tap does, and return the page that both give."""
    data = {"visit": browser.visit, **fields} if path == "/signin" else fields
    first, second = (browser.send("POST", path, data=data) for _ in range(2))
    answers = [(page.status_code, page.headers.get("location"), page.text) for page in (first, second)]
    assert answers[0] == answers[1]
    return second


def test_every_form_of_a_shopper_may_be_sent_twice(either, builtin):
    builtin.settings["http"]["public_url"] = "https://assistant.example"
    server, mails = builtin.serve(), either.mail.received
    claude = Assistant(builtin, server)

    def prove(browser):
        before = len(mails)
        assert "We sent a code" in text_of(twice(browser, email="ann@example.com"))
        assert len(mails) == before + 1
        assert "not right" in text_of(twice(browser, code="00000000"))
        assert (4,) in either.ask("SELECT tries_left FROM emailed_codes")
        twice(browser, code=code_in(mails[-1]))
        return browser

    assert (
        query_of(twice(prove(claude.open()), decision="deny").headers["location"])["error"] == "access_denied"
    )
    allowed = twice(browser := prove(claude.open()), decision="allow")
    tokens = claude.exchange(query_of(allowed.headers["location"])["code"])
    assert "answered already" in text_of(twice(browser, decision="allow"))
    assert claude.status(tokens) == 200

    server.call(tokens["access_token"], "create_back_in_stock_alert", JACKET, can_ask=False)
    confirm, stop = (urlsplit(link_in(mails[-1], each)).path for each in ("confirm", "unsubscribe"))
    either.ask("UPDATE alerts SET status = 'expired', closed_at = 1 RETURNING 1")
    before = len(mails)
    assert "Check your email" in text_of(twice(browser, confirm, send="again"))
    assert len(mails) == before + 1
    assert "Your alert is set" in text_of(twice(browser, confirm))
    assert "You are unsubscribed" in text_of(twice(browser, stop))
    assert "allowed again" in text_of(twice(browser, stop, allow="again"))

    for decision, words, status in (
        ("deny", "to your AI assistant", 200),
        ("allow", "signed out everywhere", 401),
    ):
        (browser := Browser(builtin, server)).send("GET", "/signout")
        assert words in text_of(twice(prove(browser), decision=decision))
        assert claude.status(tokens) == status
    # A reload does not end a sign-in that came afterwards.
    tokens = claude.sign_in()
    assert "signed out everywhere" in text_of(browser.submit(decision="allow"))
    assert claude.status(tokens) == 200


def test_two_taps_at_once_send_one_code(either, builtin):
    browser = Assistant(builtin, builtin.serve()).open()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: browser.submit(email="ann@example.com"), range(4)))
    (mail,) = either.mail.received
    assert "Allow this assistant?" in text_of(browser.submit(code=code_in(mail)))


def test_after_five_wrong_codes_the_address_is_still_there(builtin):
    browser = Assistant(builtin, builtin.serve()).open()
    browser.ask_code()
    for guess in range(5):
        page = browser.submit(code=f"{guess:08}")
    assert "no longer works" in text_of(page)
    assert LexborHTMLParser(page.text).css_first("#email").attributes["value"] == "ann@example.com"
    browser.prove()


def test_a_stranger_uses_up_their_own_share_and_the_mailbox_is_not_flooded(builtin):
    builtin.settings["http"] |= {"public_url": "https://assistant.example", "trusted_proxies": "127.0.0.1"}
    claude = Assistant(builtin, builtin.serve())

    def sent(caller):
        return claude.open().submit({"X-Forwarded-For": caller}, email="ann@example.com").status_code == 200

    assert [sent("192.0.2.1") for _ in range(6)] == [True] * 3 + [False] * 3
    claude.open().prove()
    assert [sent(f"192.0.2.{number}") for number in range(2, 7)] == [True] * 3 + [False] * 2


def test_refreshes_repeat_across_replicas_until_the_window_ends(either, builtin):
    builtin.settings["http"]["public_url"] = "https://assistant.example"
    claude = Assistant(builtin, builtin.serve())
    elsewhere, other = (
        Assistant(builtin, builtin.serve(), claude.client_id),
        Assistant(builtin, claude.server),
    )
    first = claude.sign_in()
    with ThreadPoolExecutor(8) as pool:
        repeats = list(pool.map(lambda each: each.refresh(first), [claude, elsewhere] * 4))
    assert [claude.status(each) for each in repeats] == [200] * 8
    assert len({each["refresh_token"] for each in repeats}) == 1
    assert other.refresh(first)["error"] == "invalid_grant"

    def make_first_older(seconds):
        ((stored,),) = either.ask("SELECT replaced FROM grants")
        (oldest, time), *rest = json.loads(stored)
        either.ask(
            f"UPDATE grants SET replaced = '{json.dumps([(oldest, time - seconds), *rest])}' RETURNING 1"
        )

    # A late repeat catches up with a token that has been replaced since.
    newest = elsewhere.refresh(repeats[0])
    make_first_older(100)
    assert claude.refresh(first)["refresh_token"] == newest["refresh_token"]
    make_first_older(21)
    assert claude.refresh(first)["error"] == "invalid_grant"
    assert (claude.status(newest), elsewhere.refresh(newest)["error"]) == (401, "invalid_grant")
