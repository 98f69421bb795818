"""Fetching an agent's profile, from servers of the test's own on loopback."""

import gzip
import itertools
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import trustme

from counterhand.serve.auth.documents import cache
from counterhand.serve.auth.documents import fetch as fetching
from tests.exports import product, shopify
from tests.serve.storefront.ucp.driving import LOOKUP, SEARCH, Agent, profile_of
from tests.web import Web


@pytest.fixture(autouse=True)
def _stocked(shop):
    shop.publish(shopify(product("Tee")))


@pytest.fixture
def clock(monkeypatch):
    shifted = SimpleNamespace(ahead=0, monotonic=lambda: time.monotonic() + shifted.ahead)
    monkeypatch.setattr(cache, "time", shifted)
    return shifted


def slowly():
    for _ in range(50):
        time.sleep(0.1)
        yield b" "


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((404, {}, b""), "profile_unreachable"),
        ((302, {"Location": "/elsewhere"}, b""), "profile_unreachable"),
        (b"<html>", "profile_malformed"),
        (b"[" * 100_000, "profile_malformed"),
        ({"ucp": {"version": "soon"}}, "profile_malformed"),
        (itertools.repeat(b" " * 65536), "profile_malformed"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7))), "profile_malformed"),
        (profile_of(version="2026-01-11"), "version_unsupported"),
    ],
    ids=itertools.count(),
)
def test_a_profile_that_cannot_be_used_is_asked_for_once(agent, profiles, answer, code):
    profiles.answer = lambda _: answer
    first, second = agent.error(), agent.error()
    assert first.code == -32001
    assert first.data["code"] == code
    assert first.data["continue_url"] == "https://shop.example/"
    assert second == first
    assert [asked.path for asked in profiles.asked] == ["/agent.json"]


def test_a_profile_that_drips_in_is_given_up_on(agent, profiles, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.3)
    profiles.answer = lambda _: slowly()
    assert "did not arrive" in agent.error().message


def test_loopback_is_not_fetched_by_default(shop, connect, profiles, conforms):
    agent = Agent.of(shop, connect, profiles, conforms, allow_loopback_profiles=False)
    port = profiles.server_port
    for url in (agent.profile, f"https://localhost:{port}/", f"https://127.1:{port}/"):
        assert agent.error(profile=url).data["code"] == "invalid_profile_url"
    assert profiles.asked == []


def test_it_connects_to_the_address_it_checked_and_verifies_the_name(
    shop, connect, conforms, monkeypatch, tmp_path
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("agent.invalid").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    async def resolve(_):
        return ["127.0.0.1"]

    monkeypatch.setattr(fetching, "_resolve", resolve)
    with Web(tls) as web:
        web.answer = lambda _: profile_of()
        agent, host = Agent.of(shop, connect, web, conforms), f"agent.invalid:{web.server_port}"
        assert agent.titles(profile=f"https://{host}/", query="tee") == ["Tee"]
        assert agent.error(profile=f"https://other.{host}/").data["code"] == "profile_unreachable"
        assert [asked.headers["Host"] for asked in web.asked] == [host]


def test_only_shared_capabilities_are_served(agent, profiles):
    declared = profile_of(LOOKUP, "dev.ucp.shopping.checkout")
    declared["ucp"]["capabilities"][SEARCH] = [{"version": "2026-01-11"}]
    profiles.answer = lambda _: declared
    refused = agent.search(query="tee")
    assert refused["messages"][0]["code"] == "capabilities_incompatible"
    assert refused["ucp"]["capabilities"] == {}
    assert list(agent.get(id="tee")["ucp"]["capabilities"]) == [LOOKUP]


@pytest.mark.parametrize(
    ("header", "seconds"), [("no-store", 60), ("max-age=600", 600), ("max-age=99999", 3600)]
)
def test_a_profile_is_kept_for_a_minute_to_an_hour(agent, profiles, clock, header, seconds):
    profiles.answer = lambda _: (200, {"Cache-Control": header}, profile_of())
    for clock.ahead, fetches in ((0, 1), (seconds - 20, 1), (seconds + 1, 2)):
        assert agent.titles(query="tee") == ["Tee"]
        assert len(profiles.asked) == fetches


def test_calls_at_once_share_one_fetch(agent, profiles):
    profiles.answer = lambda _: time.sleep(0.2) or profile_of()
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(lambda _: agent.titles(query="tee"), range(5))) == [["Tee"]] * 5
    assert len(profiles.asked) == 1


def test_the_least_used_profile_makes_room(agent, profiles, monkeypatch):
    monkeypatch.setattr(cache, "MAX_DOCUMENTS", 2)
    for name in "abacab":
        agent.search(profile=f"{profiles.url}/{name}", query="tee")
    assert [asked.path for asked in profiles.asked] == ["/a", "/b", "/c", "/b"]


def test_past_the_limit_only_known_profiles_are_served(shop, connect, profiles, conforms, clock):
    agent = Agent.of(shop, connect, profiles, conforms, fetches_per_minute=2)
    for name in "ab":
        agent.search(profile=f"{profiles.url}/{name}", query="tee")
    error = agent.error()
    assert error.code == -32000
    assert 0 < error.data["retry_after"] <= 60
    clock.ahead = 100
    assert agent.titles(profile=f"{profiles.url}/a", query="tee") == ["Tee"]
    assert len(profiles.asked) == 2
