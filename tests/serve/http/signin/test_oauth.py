"""Clients, authorization codes and tokens."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import anyio
import jwt
import pytest
from selectolax.lexbor import LexborHTMLParser

from counterhand.core.errors import CounterhandError
from counterhand.owner.verify.live_checks import check_live
from counterhand.serve.auth.documents import cache
from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.http.signin.client_documents import ClientDocuments
from counterhand.serve.http.signin.redirects import is_registered, usable_redirects
from counterhand.serve.http.site import site_of
from counterhand.settings.loading import Settings
from counterhand.shoppers.signin import clients
from counterhand.shoppers.signin.counts import Counts
from counterhand.shoppers.signin.model import Client
from tests.driving import home_bytes
from tests.serve.http.signin.driving import REDIRECT, Assistant, publish_orders, query_of, text_of


@pytest.mark.parametrize(
    "uri",
    [
        "http://claude.example/cb",
        "http://localhost.evil.example/cb",
        "https://claude.example@evil.example/",
        "https://evil.example\\.claude.example/",
        "https://claude.example/cb#part",
        "https://clаude.example/",
        "https://claude.example:99999/",
        "https://claude.example/cb\n",
        "javascript:alert(1)",
        "microsoft-edge:https://evil.example/",
        "googlechromes://evil.example/",
        "cursor://claude.example@evil.example/",
        "https://1.2.3.4.5/cb",
        pytest.param("https://claude.example/" + "x" * 2000, id="long"),
    ],
)
def test_a_redirect_that_could_mislead_cannot_be_registered(uri):
    with pytest.raises(ValueError, match="redirect URIs"):
        usable_redirects([uri])


def test_redirects_match_exactly_but_for_a_loopbacks_port():
    registered = usable_redirects([REDIRECT, "http://127.0.0.1/cb", "http://localhost:81/cb", "app://cb"])
    for uri in (REDIRECT, "http://127.0.0.1:5000/cb", "http://localhost:82/cb", "http://localhost/cb"):
        assert is_registered(uri, registered)
    changed = [REDIRECT + end for end in ("/", "?a=1", "/../callback")]
    changed += ["https://CLAUDE.example/callback", "https://claude.example:444/callback", "app://cb"]
    for uri in (*changed, "http://127.0.0.1:5000/other", "http://[::1]/cb", "https://localhost:82/cb"):
        assert not is_registered(uri, registered)


@pytest.mark.parametrize(
    ("server", "settings", "message"),
    [
        ("storefront", {}, "set mail.host"),
        ("storefront", {"auth": {"builtin": True, "issuer": "https://login.example"}}, "Keep one way"),
        ("services", {}, "sign in at the storefront"),
    ],
)
def test_it_does_not_start_half_set_up(server, settings, message):
    with pytest.raises(CounterhandError, match=message):
        site_of(server, "127.0.0.1", 8000, Settings(**{"auth": {"builtin": True}} | settings))


def test_metadata_and_bad_requests(builtin):
    builtin.settings["auth"]["registrations_per_caller"] = 3
    server = builtin.serve()
    assert server.post("").status_code == 401
    resource = builtin.web.get(f"{server.url}/.well-known/oauth-protected-resource/mcp").json()
    metadata = builtin.web.get(f"{server.url}/.well-known/oauth-authorization-server").json()
    assert resource["authorization_servers"] == [metadata["issuer"]] == [server.url]
    assert resource["scopes_supported"] == metadata["scopes_supported"] == ["shop:read", "shop:alerts"]
    assert metadata["code_challenge_methods_supported"] == ["S256"]
    assert metadata["client_id_metadata_document_supported"]
    assert "none" in metadata["token_endpoint_auth_methods_supported"]

    claude = Assistant(builtin, server, scope="openid")
    bad = [
        ({"redirect_uri": "https://evil.example/callback"}, None),
        ({"client_id": "made up\0"}, None),
        ({"state": "x" * 4001}, None),
        ({"resource": [server.audience, "https://other.example/mcp"]}, None),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ]
    for changes, error in bad:
        page = claude.open(**changes).page
        assert (page.status_code, page.headers.get("location")) == (400, None)
        ways_back = [query_of(link.attributes["href"]) for link in LexborHTMLParser(page.text).css("a")]
        assert [(way["error"], way["iss"]) for way in ways_back] == [(error, server.url)] * bool(error)
    assert (
        claude.register(redirect_uris=["http://claude.example/cb"]).json()["error"] == "invalid_redirect_uri"
    )
    for uris in (None, [REDIRECT, " http://evil.example/"]):
        assert claude.register(redirect_uris=uris).status_code == 400
    own = {"Origin": server.url}
    assert (
        "access-control-allow-origin" not in builtin.web.get(f"{server.url}/authorize", headers=own).headers
    )
    preflight = {"Origin": "https://any.example", "Access-Control-Request-Method": "GET"}
    assert builtin.web.options(metadata["jwks_uri"], headers=preflight).status_code == 200
    for path, method in (
        ("token", "POST"),
        ("register", "POST"),
        (".well-known/oauth-authorization-server", "GET"),
    ):
        asked = {
            "Access-Control-Request-Method": method,
            "Access-Control-Request-Headers": "mcp-protocol-version",
        }
        allowed = builtin.web.options(f"{server.url}/{path}", headers=preflight | asked)
        assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, "*")
        assert "access-control-allow-credentials" not in allowed.headers
    assert builtin.web.options(f"{server.url}/mcp", headers=preflight).status_code >= 400
    assert claude.register(client_name="x" * 20_000).status_code == 413
    assert [claude.register().status_code for _ in range(3)] == [201, 201, 429]


def test_registrations_that_nobody_agreed_to_make_room(either, monkeypatch):
    monkeypatch.setattr(clients, "MAX_UNUSED_CLIENTS", 2)
    settings, database = Settings(**either.settings), either.state()
    store = clients.Clients(database, Counts(either.home, settings, database), settings.auth)
    for name in "abcde":
        store.register(Client(id=name, name=name, redirect_uris=[REDIRECT]), "192.0.2.1")
        either.ask("UPDATE clients SET is_used = true WHERE id = 'a' RETURNING 1")
    assert [name for name in "abcde" if store.get(name)] == ["a", "d", "e"]


def test_codes_and_refresh_tokens_work_once(either, builtin):
    server = builtin.serve()
    claude, other = Assistant(builtin, server), Assistant(builtin, server)
    code = claude.code()
    assert claude.response == {"code": code, "state": "a&b", "iss": server.url}
    for changes, error in (
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"redirect_uri": f"{REDIRECT}/2"}, "invalid_grant"),
        ({"redirect_uri": f"{REDIRECT}/../callback"}, "invalid_grant"),
        ({"client_id": other.client_id}, "invalid_grant"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ):
        assert claude.exchange(code, **changes)["error"] == error
    tokens = claude.exchange(code, resource=server.audience.upper() + "/")
    assert claude.status(tokens) == 200
    stored = str(either.ask("SELECT * FROM grants")).encode() + home_bytes(either.home)
    assert not [secret for secret in (code, *tokens["refresh_token"].split(".")) if secret.encode() in stored]
    assert claude.exchange(code)["error"] == "invalid_grant"
    assert (claude.status(tokens), claude.refresh(tokens)["error"]) == (401, "invalid_grant")

    code = claude.code()
    either.ask("UPDATE grants SET expires_at = expires_at - 121 RETURNING 1")
    assert claude.exchange(code)["error"] == "invalid_grant"

    first, separate = claude.sign_in(), claude.sign_in()
    assert other.refresh(first)["error"] == "invalid_grant"
    third = claude.refresh(claude.refresh(first))
    assert claude.status(third) == 200
    either.ask("UPDATE grants SET replaced = NULL RETURNING 1")
    assert claude.refresh(first)["error"] == "invalid_grant"
    assert (claude.status(third), claude.refresh(third)["error"]) == (401, "invalid_grant")
    assert claude.status(separate) == 200

    with ThreadPoolExecutor(6) as pool:
        assert sum("access_token" in each for each in pool.map(claude.exchange, [claude.code()] * 6)) == 1

    for kind in ("access_token", "refresh_token"):
        tokens = claude.sign_in()
        builtin.web.post(f"{server.url}/revoke", data={"client_id": claude.client_id, "token": tokens[kind]})
        assert claude.status(tokens) == 401


def test_a_clients_secret_is_needed_and_not_stored(builtin):
    server = builtin.serve()
    chatgpt = Assistant(builtin, server, token_endpoint_auth_method="client_secret_post")
    code = chatgpt.code()
    assert {chatgpt.exchange(code, client_secret=wrong)["error"] for wrong in ("", "x")} == {"invalid_client"}
    assert chatgpt.status(chatgpt.exchange(code)) == 200
    assert chatgpt.secret["client_secret"].encode() not in home_bytes(builtin.shop.home)
    # It registers one way and uses the other, as version 1.17 of the TypeScript client does.
    basic = Assistant(builtin, server, token_endpoint_auth_method="client_secret_post")
    form = {
        "grant_type": "authorization_code",
        "code": basic.code(redirect_uri=None),
        "code_verifier": basic.verifier,
    }
    for secret, status in (("x", 401), (basic.secret["client_secret"], 200)):
        assert (
            builtin.web.post(f"{server.url}/token", data=form, auth=(basic.client_id, secret)).status_code
            == status
        )


def test_a_token_is_for_one_resource_its_scopes_and_its_own_orders(builtin):
    publish_orders(builtin)
    builtin.settings["http"] |= {
        "public_url": "https://assistant.example",
        "services_url": "https://s.example",
    }
    server, services = builtin.serve(), builtin.serve("services")
    claude = Assistant(builtin, server)
    ann, bob, zed = (claude.sign_in(f"{name}@example.com") for name in ("ANN", "bob", "zed"))
    for_services = claude.sign_in(resource="https://s.example/mcp")
    assert (claude.status(for_services), for_services["scope"]) == (401, "shop:read")
    assert [services.post(each["access_token"]).status_code for each in (ann, for_services)] == [401, 200]
    assert claude.refresh(for_services, resource=server.audience)["error"] == "invalid_target"

    def orders_of(tokens, **arguments):
        result = server.call(tokens["access_token"], "list_my_orders", arguments)["structuredContent"]
        return [order["id"] for order in result["orders"]]

    assert [orders_of(each) for each in (ann, bob, zed)] == [["3", "1"], ["2"], []]
    assert orders_of(bob, email="ann@example.com", order_id="1") == ["2"]
    claims = jwt.decode(bob["access_token"], options={"verify_signature": False})
    assert "bob" not in str(claims) + str(builtin.log.read_text().replace("email", ""))
    header, anns_sid = (
        jwt.get_unverified_header(bob["access_token"]),
        jwt.decode(ann["access_token"], options={"verify_signature": False})["sid"],
    )
    parts = jwt.encode(claims | {"sid": anns_sid}, None, "none", {"kid": header["kid"]}).split(".")
    signed = bob["access_token"].split(".")
    for forged in (
        ".".join(parts),
        ".".join((signed[0], parts[1], signed[2])),
        builtin.issuer.token(server.audience),
    ):
        assert server.post(forged, "list_my_orders").status_code == 401

    narrow = claude.sign_in(scope="shop:alerts openid")
    assert narrow["scope"] == "shop:read shop:alerts"
    assert [claude.status(narrow, tool) for tool in ("list_my_alerts", "list_my_orders")] == [200, 403]
    assert claude.refresh(narrow, scope="shop:orders")["error"] == "invalid_scope"
    assert claude.refresh(narrow, scope="shop:alerts openid")["scope"] == "shop:read shop:alerts"


def test_keys_rotate_under_a_running_server(builtin):
    server = builtin.serve()
    claude = Assistant(builtin, server)
    old = claude.sign_in()
    builtin.start("rotate-keys").join()
    new = claude.refresh(old)
    published = jwt.PyJWKSet.from_dict(builtin.web.get(f"{server.url}/.well-known/jwks.json").json())
    key_ids = [jwt.get_unverified_header(each["access_token"])["kid"] for each in (old, new)]
    assert key_ids[0] != key_ids[1]
    assert (
        jwt.decode(new["access_token"], published[key_ids[1]], audience=server.audience)["iss"] == server.url
    )
    assert (claude.status(old), claude.status(new)) == (200, 200)
    builtin.shop.ask("UPDATE signing_keys SET expires_at = expires_at - 3600 RETURNING 1")
    assert (claude.status(old), claude.status(new)) == (401, 200)
    builtin.start("rotate-keys", "--sign-out").join()
    assert (claude.status(new), claude.refresh(new)["error"]) == (401, "invalid_grant")


def test_a_client_may_be_a_metadata_document(builtin, web):
    def document(asked):
        url = f"{web.url}{asked.path}"
        return {"client_id": url, "client_name": "ChatGPT", "redirect_uris": [REDIRECT]} | {
            "/client.json": {
                "token_endpoint_auth_method": "private_key_jwt",
                "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
            },
            "/borrowed.json": {"client_id": "https://chatgpt.example/client.json"},
            "/secret.json": {"token_endpoint_auth_method": "client_secret_post"},
            "/plain.json": {"redirect_uris": ["http://evil.example/"]},
            "/nameless.json": {"client_name": None},
        }[asked.path]

    web.answer = document
    guarded = Assistant(builtin, builtin.serve(), f"{web.url}/client.json")
    assert "must start with https" in text_of(guarded.open().page)
    assert "public address" in text_of(
        guarded.open(client_id=guarded.client_id.replace("http", "https")).page
    )
    assert web.asked == []

    builtin.settings["auth"]["allow_loopback_clients"] = True
    chatgpt = Assistant(builtin, builtin.serve(), f"{web.url}/client.json")
    assert chatgpt.status(chatgpt.refresh(chatgpt.sign_in())) == 200
    assert chatgpt.open(redirect_uri="https://evil.example/").page.status_code == 400
    assert len(web.asked) == 1
    for name in ("borrowed", "secret", "plain", "nameless"):
        assert "metadata cannot be used" in text_of(chatgpt.open(client_id=f"{web.url}/{name}.json").page)
    web.answer = lambda asked: (
        document(replace(asked, path="/client.json")) | {"client_id": web.url + asked.path}
    )
    assert chatgpt.open(client_id=f"{web.url}/secret.json").page.status_code == 200


@pytest.mark.parametrize(
    "redirect", ["cursor://anysphere.cursor-mcp/oauth/callback", "com.example.app:/done"]
)
def test_a_desktop_app_may_have_its_own_scheme(builtin, redirect):
    app = Assistant(builtin, builtin.serve(), redirect_uris=[redirect])
    assert app.open(redirect_uri=f"{redirect}/other").page.status_code == 400
    (browser := app.open(redirect_uri=redirect)).prove()
    assert f"at {redirect.partition(':')[0]}:" in text_of(browser.page)
    assert "a program on this device" in text_of(browser.page)
    location = browser.submit(decision="allow").headers["location"]
    assert location.startswith(f"{redirect}?code=")
    assert app.status(app.exchange(query_of(location)["code"], redirect_uri=redirect)) == 200


def test_the_last_good_document_outlasts_a_refusal(web, monkeypatch):
    url, later = f"{web.url}/client.json", [0]
    monkeypatch.setattr(cache, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + later[0]))
    settings = Settings(auth={"allow_loopback_clients": True})
    documents = ClientDocuments(settings.auth, RateLimits(settings.limits))

    def name_after(days):
        later[0] = days * 86_400
        return anyio.run(documents.client_at, url, "caller").name

    web.answer = lambda _: {"client_id": url, "client_name": "Claude", "redirect_uris": [REDIRECT]}
    assert name_after(0) == "Claude"
    web.answer = lambda _: (403, {}, "")
    assert (name_after(6), len(web.asked)) == ("Claude", 2)
    with pytest.raises(DocumentError, match="403"):
        name_after(8)


def test_verify_says_when_documents_cannot_be_fetched_and_they_can_be_turned_off(builtin, web, monkeypatch):
    url = f"{web.url}/client.json"
    builtin.settings["auth"]["allow_loopback_clients"] = True
    monkeypatch.setenv("COUNTERHAND_AUTH__DOCUMENT_TO_VERIFY", url)

    def verdict(server):
        checks = check_live(server.url, builtin.shop.home, Settings(**builtin.settings))
        return next(
            ((each.state, each.detail) for each in checks if each.name == "assistants' metadata"), None
        )

    web.answer, server = lambda _: (403, {}, ""), builtin.serve()
    state, detail = verdict(server)
    assert (state, "auth.client_documents = false" in detail) == ("warn", True)
    web.answer = lambda _: {"client_id": url, "client_name": "Claude", "redirect_uris": [REDIRECT]}
    assert verdict(server)[0] == "pass"
    builtin.settings["auth"]["client_documents"] = False
    web.asked.clear()
    server = builtin.serve()
    assert verdict(server) is None
    assert (Assistant(builtin, server, url).open().page.status_code, web.asked) == (400, [])
    assert "access_token" in Assistant(builtin, server).sign_in()


def test_with_the_database_down_nobody_is_signed_out(alerts, builtin, postgres):
    alerts.use_postgres(postgres)
    claude = Assistant(builtin, builtin.serve())
    tokens, browser = claude.sign_in(), claude.open()
    with postgres.closed(alerts.database):
        assert (claude.status(tokens), claude.refresh(tokens)["error"]) == (503, "temporarily_unavailable")
        assert browser.submit(email="ann@example.com").status_code == 503
    assert claude.status(claude.refresh(tokens)) == 200
