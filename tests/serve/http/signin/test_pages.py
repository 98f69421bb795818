"""The emailed code, and the pages around it."""

from concurrent.futures import ThreadPoolExecutor

from selectolax.lexbor import LexborHTMLParser

from tests.driving import home_bytes
from tests.serve.http.signin.driving import Assistant, Browser, publish_orders, query_of, text_of


def another(code):
    return f"{(int(code) + 1) % 10**8:08}"


def test_a_wrong_expired_reused_or_other_browsers_code_is_refused(either, builtin):
    claude = Assistant(builtin, builtin.serve())
    browser = claude.open()
    verifier = claude.verifier
    code = browser.ask_code(" Ann@Example.com ")
    assert (len(code), either.mail.recipients) == (8, ["ann@example.com"])
    assert code not in str(either.ask("SELECT * FROM emailed_codes"))
    assert "location" not in browser.submit(decision="allow").headers
    assert "has 8 digits" in text_of(browser.submit(code=code[:7]))
    assert "not right" in text_of(browser.submit(code=another(code)))

    stranger = claude.open()
    stranger.ask_code()
    assert "not right" in text_of(stranger.submit(code=code))
    stranger.visit = browser.visit
    assert "only in the browser that opened it" in text_of(stranger.submit(code=code))

    assert "Allow this assistant?" in text_of(browser.submit(code=f"{code[:4]} {code[4:]}"))
    assert "only in the browser that opened it" in text_of(stranger.submit(decision="allow"))
    tapped, tapped_again = (query_of(browser.submit(decision="allow").headers["location"]) for _ in range(2))
    assert tapped == tapped_again
    assert "access_token" in claude.exchange(tapped["code"], code_verifier=verifier)
    for again in ({"code": code}, {"decision": "allow"}):
        assert "answered already" in text_of(browser.submit(**again))

    replaced = browser.ask_code("di@example.com")
    browser.send("GET", "/signin", params={"visit": browser.visit, "again": 1})
    code = browser.ask_code("di@example.com")
    assert "not right" in text_of(browser.submit(code=replaced))
    either.ask("UPDATE emailed_codes SET expires_at = expires_at - 601 RETURNING 1")
    assert "no longer works" in text_of(browser.submit(code=code))

    # Proving one's own address, and then naming another's.
    browser.prove("mallory@example.com")
    browser.ask_code("bob@example.com")
    assert "location" not in browser.submit(decision="allow").headers
    assert either.ask("SELECT email FROM grants") == [("ann@example.com",)]

    code = browser.ask_code("cy@example.com")
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(lambda n: browser.submit(code=f"{(int(code) + n) % 10**8:08}"), range(1, 9)))
    assert {page.status_code for page in pages} == {400}
    assert either.ask("SELECT tries_left FROM emailed_codes WHERE email LIKE 'cy%'") == [(0,)]
    assert "no longer works" in text_of(browser.submit(code=code))


def test_the_pages_are_plain_guarded_forms_that_tell_no_customer_from_a_stranger(builtin):
    publish_orders(builtin)
    name = '<script>alert(1)</script>\u202e"Claude'
    claude = Assistant(builtin, builtin.serve(), client_name=name)
    seen = []
    for email in ("ann@example.com", "zed@example.com"):
        browser = claude.open()
        pages = [browser.page]
        code = browser.ask_code(email)
        pages += [browser.page, browser.submit(code=code)]
        seen.append([page.text.replace(email, "").replace(browser.visit, "") for page in pages])
    assert seen[0] == seen[1]
    for page, selector in zip(pages, ("[type=email]", "[autocomplete=one-time-code]", "button"), strict=True):
        html = LexborHTMLParser(page.text)
        assert html.css_first(selector)
        assert not html.css("script")
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert '<script>alert(1)</script>"Claude, at claude.example, asks to:' in text_of(pages[2])
    assert "your recent orders" in text_of(pages[2])
    assert "script" not in builtin.shop.mail.raw[-1].decode()
    assert {"HttpOnly", "SameSite=lax"} <= set(pages[0].headers["set-cookie"].split("; "))
    for elsewhere in (
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert browser.submit(elsewhere, decision="allow").status_code == 403
    declined = browser.submit({"Origin": claude.server.url}, decision="deny")
    assert declined.status_code == 303
    assert query_of(declined.headers["location"]) == {
        "error": "access_denied",
        "state": "a&b",
        "iss": claude.server.url,
    }
    for typed in (
        "ann",
        "root@localhost",
        "a@b.example\r\nBcc: c@d.example",
        '"><b>@x.example',
        "é@x.example",
    ):
        assert "not an email address" in text_of(browser.submit(email=typed))
        assert not LexborHTMLParser(browser.page.text).css("b")
    assert len(builtin.shop.mail.received) == 2


def test_mail_is_limited_for_an_address_a_caller_and_in_all_across_replicas(either, builtin):
    builtin.settings["auth"] |= {"codes_per_address": 4, "codes_per_caller": 5, "codes_per_hour": 8}
    builtin.settings["http"] |= {"public_url": "https://assistant.example", "trusted_proxies": "127.0.0.1"}
    browsers = [Assistant(builtin, builtin.serve()).open() for _ in range(2)]

    def statuses(caller, *names):
        return [
            browsers[n % 2].submit({"X-Forwarded-For": caller}, email=f"{name}@example.com").status_code
            for n, name in enumerate(names)
        ]

    assert statuses("192.0.2.1", "ann", "A.nn", "ann+1") == [200, 200, 429]
    assert "Try again in 60 minutes" in text_of(browsers[0].page)
    assert statuses("192.0.2.1", "b", "c", "d", "e") == [200, 200, 200, 429]
    assert statuses("192.0.2.2", "e", "f", "g", "h") == [200, 200, 200, 429]
    assert len(either.mail.received) == 8
    assert "auth.codes_per_hour" in builtin.log.read_text()
    either.ask("UPDATE signin_counts SET expires_at = expires_at - 3600 RETURNING 1")
    # A code that was typed in was wanted, so it does not count against its address.
    for _ in range(3):
        browsers[0].prove()


def test_a_failed_mail_is_said_and_leaves_no_code(builtin):
    builtin.settings["auth"]["codes_per_address"] = 1
    browser, mail = Assistant(builtin, builtin.serve()).open(), builtin.shop.mail
    mail.replies = {"ann@example.com": "421 Closing", "gone@example.com": "550 5.1.1 gone@example.com?"}
    assert "cannot send mail just now" in text_of(browser.submit(email="ann@example.com"))
    assert "was refused" in text_of(browser.submit(email="gone@example.com"))
    assert builtin.shop.ask("SELECT * FROM emailed_codes") == []
    assert "gone@" not in builtin.log.read_text()
    mail.replies = {}
    browser.prove()


def test_signing_out_everywhere_and_being_forgotten(either, builtin):
    server = builtin.serve()
    claude, chatgpt = Assistant(builtin, server), Assistant(builtin, server)
    anns, bobs = [(each, each.sign_in()) for each in (claude, chatgpt)], claude.sign_in("bob@example.com")
    unused_code = chatgpt.code()
    (under_way := claude.open()).prove()
    (browser := Browser(builtin, server)).send("GET", "/signout")
    browser.prove("ANN@example.com")
    assert claude.status(anns[0][1]) == 200
    assert "signed out everywhere" in text_of(browser.submit(decision="allow"))
    for assistant, tokens in anns:
        assert (assistant.status(tokens), assistant.refresh(tokens)["error"]) == (401, "invalid_grant")
    assert "location" not in under_way.submit(decision="allow").headers
    assert chatgpt.exchange(unused_code)["error"] == "invalid_grant"

    # Someone who is signed in is not erased for being idle.
    either.ask("UPDATE shoppers SET seen_at = 0 RETURNING 1")
    either.deliver()
    assert len(either.ask("SELECT * FROM shoppers")) == 1
    assert claude.status(bobs) == 200
    claude.open().ask_code("bob@example.com")
    builtin.start("alerts", "forget", "Bob@example.com").join()
    assert (claude.status(bobs), claude.refresh(bobs)["error"]) == (401, "invalid_grant")
    assert either.ask("SELECT email FROM grants UNION SELECT email FROM emailed_codes") == [("",)]
    assert b"bob@" not in home_bytes(either.home)


def test_the_front_page_gives_the_address_and_https_gets_a_host_cookie(builtin):
    builtin.settings["shop"]["name"] = "Tom & <Jerry>"
    builtin.settings["http"]["public_url"] = "https://assistant.example"
    server = builtin.serve()
    front = text_of(builtin.web.get(server.url))
    for words in ("Add Tom & <Jerry> to", "https://assistant.example/mcp", "Claude", "ChatGPT", "Sign out"):
        assert words in front
    assert "your order" not in front
    cookie = builtin.web.get(f"{server.url}/signout", headers={"Host": "assistant.example"}).headers[
        "set-cookie"
    ]
    assert cookie.startswith("__Host-")
    assert "Secure" in cookie
