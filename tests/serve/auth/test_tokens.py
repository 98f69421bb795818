import json
import time
from concurrent.futures import ThreadPoolExecutor

import anyio
import jwt
import pytest

from counterhand.serve.auth import tokens
from tests.driving import audit_records
from tests.shoppers.driving import CREATE, JACKET


def test_a_bad_token_gets_401_with_where_to_sign_in(hosting):
    server = hosting.serve()
    claims = jwt.decode(server.token(), options={"verify_signature": False})
    bad = {
        "none": None,
        "not a JWT": "abc",
        "expired": server.token(exp=time.time() - 1),
        "no expiry": server.token(exp=None),
        "an endless expiry": server.token(exp=float("inf")),
        "not yet valid": server.token(nbf=time.time() + 600),
        "unsigned": jwt.encode(claims, None, "none"),
        "signed with a shared secret": jwt.encode(claims, "s" * 32, "HS256", {"kid": "first"}),
        "signed by another key": server.token(key="other", named="first"),
        "an unknown key": server.token(key="other"),
        "another audience": server.token(aud="https://other.example/mcp"),
        "another issuer": server.token(iss=hosting.issuer.url.rstrip("/")),
        "no subject": server.token(sub=None),
        "a list for a subject": server.token(sub=["ann"]),
    }
    answers = {name: server.post(token) for name, token in bad.items()}
    assert {name: answer.status_code for name, answer in answers.items()} == dict.fromkeys(bad, 401)
    where = f"{server.url}/.well-known/oauth-protected-resource/mcp"
    assert (
        answers["none"].headers["WWW-Authenticate"]
        == f'Bearer resource_metadata="{where}", scope="shop:read shop:alerts"'
    )
    assert (
        'error="invalid_token", error_description="The token has expired"'
        in answers["expired"].headers["WWW-Authenticate"]
    )
    for url in (where, where.removesuffix("/mcp")):
        published = hosting.web.get(url).json()
        assert published["resource"] == server.audience
        assert published["authorization_servers"] == [hosting.issuer.url]
    assert server.post(server.token(aud=["x", server.audience])).status_code == 200


def test_a_missing_scope_gets_403(hosting):
    server = hosting.serve()
    reader = server.token(scope=None, scp=["shop:read"])
    assert server.post(reader).status_code == 200
    assert server.post(server.token(scope="openid")).status_code == 403
    for tool in (CREATE, "list_my_alerts", "cancel_alert"):
        refused = server.post(reader, tool, JACKET)
        assert refused.status_code == 403
        assert 'error="insufficient_scope"' in refused.headers["WWW-Authenticate"]
    in_result = server.call(reader, CREATE, JACKET, meta={"openai/locale": "en"})
    assert "insufficient_scope" in in_result["_meta"]["mcp/www_authenticate"][0]
    assert hosting.shop.statuses() == []


def test_keys_are_cached_and_rotate_and_an_unreachable_issuer_gets_503(hosting):
    issuer = hosting.issuer
    issuer.is_up = False
    server = hosting.serve()
    assert server.post(server.token()).status_code == 503
    assert server.post("abc").status_code == 401
    assert [hosting.web.get(f"{server.url}/{probe}").status_code for probe in ("healthz", "readyz")] == [
        200,
        503,
    ]
    issuer.is_up = True
    assert [server.post(server.token()).status_code for _ in range(5)] == [200] * 5
    assert issuer.fetches == 1
    assert hosting.web.get(f"{server.url}/readyz").json() == {
        "snapshot": True,
        "database": True,
        "issuer": True,
    }
    issuer.key_names = ["second"]
    assert [server.post(server.token(key=key)).status_code for key in ("second", "first")] == [200, 401]
    before, made_up = issuer.fetches, [server.token(named=f"made-up-{number}") for number in range(30)]
    with ThreadPoolExecutor(30) as pool:
        assert {answer.status_code for answer in pool.map(server.post, made_up)} == {401}
    assert issuer.fetches - before < 10
    issuer.is_up = False
    assert [server.post(server.token(key=key)).status_code for key in ("second", "other")] == [200, 503]


def test_cached_keys_outlast_an_outage_but_not_their_withdrawal(issuer, monkeypatch):
    for name in ("_KEYS_FRESH_SECONDS", "_AFTER_FAILURE_SECONDS", "_BETWEEN_FETCHES_SECONDS"):
        monkeypatch.setattr(tokens, name, 0)
    checker, token = tokens.OutsideTokens(issuer.url, "us"), issuer.token("us")

    async def check():
        for issuer.is_up in (True, False):
            assert (await checker.claims_of(token))["sub"] == "ann"
        issuer.is_up, issuer.key_names = True, ["second"]
        with pytest.raises(tokens.BadTokenError):
            await checker.claims_of(token)

    anyio.run(check)


def test_a_token_that_was_checked_still_expires(issuer, monkeypatch):
    checker, token, now = tokens.OutsideTokens(issuer.url, "us"), issuer.token("us"), time.time()
    checks = []
    decode = jwt.decode
    monkeypatch.setattr(jwt, "decode", lambda *given, **more: checks.append(1) or decode(*given, **more))

    async def check():
        for _ in range(3):
            await checker.claims_of(token)
        assert len(checks) == 1
        monkeypatch.setattr(tokens.time, "time", lambda: now + 601)
        await checker.claims_of(token)
        assert len(checks) == 2

    anyio.run(check)


def test_an_issuer_named_otherwise_is_explained(issuer, caplog):
    assert not anyio.run(tokens.OutsideTokens(issuer.url.rstrip("/"), "us").is_ready)
    assert f"it calls itself '{issuer.url}'" in caplog.text


def test_only_a_verified_claim_gives_an_address(hosting):
    hosting.settings["auth"] |= {"email_claim": "mail", "email_verified_claim": "checked"}
    server = hosting.serve()
    for name, claims in {
        "ann": {"mail": "ann@example.org", "checked": True},
        "bob": {"mail": "bob@example.org", "checked": "false"},
        "cy": {"mail": "cy@example.org\r\nBcc: eve@example.org", "checked": True},
        "di": {},
    }.items():
        made = server.create(server.token(name, **claims), JACKET | {"customer_email": "eve@example.org"})
        assert ("no message can be sent" in made["structuredContent"]["note"]) == (name != "ann")
    assert hosting.shop.ask("SELECT email FROM shoppers WHERE email IS NOT NULL") == [("ann@example.org",)]


def test_the_audit_log_has_a_pseudonym_that_forgetting_unlinks(hosting):
    server = hosting.serve()
    for name in ("canary", "bob"):
        server.create(server.token(name), JACKET)
    callers = [record["caller"] for record in audit_records(hosting.shop.home)]
    assert callers[0] == callers[1] != callers[2]
    assert "canary" not in hosting.log.read_text()
    forgetting = hosting.start("alerts", "forget", "canary")
    forgetting.join()
    assert forgetting.exitcode == 0
    assert hosting.shop.ask("SELECT id FROM shoppers") == [(callers[2],)]
    restarted = hosting.serve()
    restarted.post(restarted.token("canary"))
    assert audit_records(hosting.shop.home)[-1]["caller"] not in callers


@pytest.mark.parametrize("path", ["", "tenant"])
def test_an_issuer_with_only_rfc_8414_metadata_is_found(issuer, path):
    issuer.url = issuer.calls_itself = issuer.url + path
    issuer.metadata_path = f"/.well-known/oauth-authorization-server/{path}".rstrip("/")
    assert anyio.run(tokens.OutsideTokens(issuer.url, "us").claims_of, issuer.token("us"))["sub"] == "ann"


def test_keys_with_no_id_rotate(issuer, monkeypatch):
    monkeypatch.setattr(tokens, "_BETWEEN_FETCHES_SECONDS", 0)
    checker, issuer.names_keys = tokens.OutsideTokens(issuer.url, "us"), False

    async def check():
        for key in ("first", "second"):
            issuer.key_names = [key]
            assert (await checker.claims_of(issuer.token("us", key=key)))["sub"] == "ann"

    anyio.run(check)


def test_bad_tokens_are_audited_and_limited_apart_from_good_ones(hosting):
    hosting.settings["limits"]["calls_per_minute"] = 3
    server = hosting.serve()
    assert [server.post("canary").status_code for _ in range(5)] == [401] * 3 + [429] * 2
    assert server.post(server.token()).status_code == 200
    decisions = [record["decision"] for record in audit_records(hosting.shop.home)]
    assert decisions == ["bad_token"] * 3 + ["rate_limited"] * 2 + ["allowed"]
    assert "canary" not in hosting.log.read_text()


@pytest.mark.parametrize("version", ["2025-06-18", "2026-07-28"])
def test_each_tool_tells_chatgpt_whether_it_needs_a_sign_in(hosting, version):
    hosting.settings["http"]["public_browsing"] = True
    envelope = {
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    hosting.settings["http"]["keep_sessions"] = False
    answer = hosting.web.post(
        f"{hosting.serve().url}/mcp",
        json={
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/list",
            "params": {"_meta": envelope if version > "2026" else {}},
        },
        headers={
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": version,
            "Mcp-Method": "tools/list",
        },
    )
    tools = json.loads(answer.text[answer.text.index("{") :])["result"]["tools"]
    schemes = {tool["name"]: tool["securitySchemes"] for tool in tools}
    assert schemes["search_products"] == [{"type": "noauth"}, {"type": "oauth2", "scopes": ["shop:read"]}]
    assert schemes[CREATE] == [{"type": "oauth2", "scopes": ["shop:read", "shop:alerts"]}]
