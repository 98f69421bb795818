import pytest

from tests.driving import rounds
from tests.ingest.pipeline.test_real_products import REFUSED
from tests.serve.storefront.ucp.driving import LOOKUP, SEARCH, Agent, arguments, profile_of

PRODUCT_FOLDERS = ("shopify-products", "shopify-json", "woocommerce-products", "google-feeds")


@pytest.fixture
def settings(hosting):
    hosting.settings["ucp"] = {"enabled": True, "allow_loopback_profiles": True}
    hosting.settings["http"]["public_browsing"] = True
    return hosting.settings


def post(hosting, server, given, token=None, **headers):
    """As a pre-2026 agent that opens no session."""
    message = {"jsonrpc": "2.0", "id": 7, "method": "tools/call"}
    message["params"] = {"name": "search_catalog", "arguments": given}
    headers |= {"Accept": "application/json, text/event-stream"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return hosting.web.post(f"{server.url}/ucp/mcp", json=message, headers=headers)


def test_it_is_off_by_default(hosting):
    server = hosting.serve()
    assert [
        hosting.web.get(f"{server.url}/.well-known/ucp").status_code,
        post(hosting, server, {}).status_code,
    ] == [404, 404]


def test_every_real_export_conforms_in_both_eras(
    hosting, settings, connect, profiles, conforms, real_exports
):
    settings["limits"]["calls_per_minute"] = 0
    server = hosting.serve()
    published = hosting.web.get(f"{server.url}/.well-known/ucp")
    profile = conforms(published.json(), "profile.json#/$defs/business_schema")["ucp"]
    assert list(profile["capabilities"]) == [SEARCH, LOOKUP]
    assert profile["payment_handlers"] == {}
    assert published.headers["Cache-Control"] == "public, max-age=300"
    assert (
        hosting.web.get(published.url, headers={"If-None-Match": published.headers["ETag"]}).status_code
        == 304
    )
    endpoint = profile["services"]["dev.ucp.shopping"][0]["endpoint"]
    eras = [Agent(connect(endpoint, mode=mode), profiles.url, conforms) for mode in ("legacy", "auto")]
    assert [agent.caller.client.protocol_version >= "2026-07-28" for agent in eras] == [False, True]
    files = [path for folder in PRODUCT_FOLDERS for path in sorted((real_exports / folder).iterdir())]
    files = [path for path in files if f"{path.parent.name}/{path.name}" not in REFUSED]
    assert len(files) >= 19
    for path in files[:: rounds(4, soak=1)]:
        stated = path.parent.name == "google-feeds"
        hosting.shop.publish(path, currency=None if stated else "USD", settings={"shop": settings["shop"]})
        for agent in eras:
            products = agent.search(filters={"price": {"min": 0}}, pagination={"limit": 4})["products"]
            assert products, path
            first, names = products[0], [each["variants"][-1]["id"] for each in products]
            assert agent.search(query=first["title"])["products"], path
            found = agent.lookup(ids=[*names, first["id"], "no such thing"])["products"]
            assert {v["id"] for each in found for v in each["variants"]} >= set(names), path
            options = first["variants"][-1].get("options", [])
            assert agent.get(id=first["id"], selected=options)["product"]["id"] == first["id"], path
            assert agent.get(id="no such thing")["ucp"]["status"] == "error"
    for agent in eras:
        assert agent.error(profile="http://agent.example/").data["code"] == "invalid_profile_url"
        assert agent.error("lookup_catalog", ids=["a"] * 51).code == -32602
        assert set(agent.caller.tools()) == {"search_catalog", "lookup_catalog", "get_product"}


def test_each_error_has_its_http_status_and_limits_are_shared(hosting, settings, profiles, conforms):
    settings["limits"]["calls_per_minute"] = 6
    answers = {"/old": profile_of(version="2026-01-11"), "/bad": b"{", "/good": profile_of()}
    profiles.answer = lambda asked: answers.get(asked.path, (500, {}, b""))
    server = hosting.serve()
    asked = [arguments(profiles.url + path, query="jacket") for path in ("/down", *answers)]
    replies = [post(hosting, server, given) for given in ({"catalog": {"query": "jacket"}}, *asked)]
    assert not server.call(None)["isError"]
    replies.append(post(hosting, server, asked[-1]))
    assert [(reply.status_code, reply.json().get("error", {}).get("code")) for reply in replies] == [
        (400, -32001),
        (424, -32001),
        (422, -32001),
        (422, -32001),
        (200, None),
        (429, -32000),
    ]
    assert int(replies[-1].headers["Retry-After"]) == replies[-1].json()["error"]["data"]["retry_after"]
    for reply in replies:
        conforms(reply.json(), "transports/mcp_tool_call.json")


def test_the_storefronts_sign_in_rules_hold(hosting, settings, profiles):
    settings["http"]["public_browsing"] = False
    server, given = hosting.serve(), arguments(profiles.url, query="jacket")
    stranger = post(hosting, server, given)
    assert stranger.status_code == 401
    assert stranger.json()["id"] == 7
    assert stranger.json()["error"]["code"] == -32000
    metadata = stranger.headers["WWW-Authenticate"].split('"')[1]
    resource = hosting.web.get(metadata).json()["resource"]
    assert resource == f"{server.url}/ucp/mcp"
    assert profiles.asked == []
    tokens = [
        server.token(),
        server.token(aud=resource),
        server.token(aud="other"),
        server.token(scope="none"),
    ]
    assert [post(hosting, server, given, token).status_code for token in tokens] == [200, 200, 401, 403]
    assert post(hosting, server, given, tokens[0], Origin="https://other.example").status_code == 403
    assert post(hosting, server, given, tokens[0], Host="other.example").status_code == 421
    assert (
        hosting.web.get(f"{server.url}/.well-known/ucp", headers={"Host": "shop.example"}).status_code == 200
    )
