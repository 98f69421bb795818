import json
import shutil

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.owner.ask import asking
from counterhand.owner.ask.models import chat_model
from counterhand.settings.loading import Settings
from counterhand.settings.model import ModelSettings
from tests.owner.ask.driving import ModelServer, Raw, call

REMOTE = {"remote_host": "https://cloud.test:443", "remote_model": "large"}


@pytest.fixture
def private(books):
    books.order(events=[("comment", "private words")])
    books.publish()
    return books


@pytest.fixture
def demo(books, demo_home):
    """A home that serves the demo's orders until `publish` is called."""
    shutil.copytree(demo_home / "snapshots" / "orders", books.home / "snapshots" / "orders")
    books.order(id=424242424, events=[("comment", "private words")])
    return books


@pytest.fixture
def proxy(monkeypatch):
    with ModelServer() as server:
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, server.url)
        yield server


def about(books, settings):
    return asking.about_orders(books.home, Settings(model=settings), lambda call: None, is_agent=True)


def refusal(books, settings):
    with pytest.raises(CounterhandError) as raised, about(books, settings) as conversation:
        conversation.ask("Why?")
    return str(raised.value)


@pytest.mark.parametrize(
    ("url", "is_own"),
    [
        ("http://localhost:11434", True),
        ("HTTP://LOCALHOST", True),
        ("http://127.8.9.1", True),
        ("http://[::1]:8080/v1", True),
        ("http://gpu.test:8080", True),
        ("https://[2001:DB8:0::7]", True),
        ("http://склад.test", True),
        ("http://localhost.models.test", False),
        ("http://127.0.0.1.models.test", False),
        ("http://models.test/127.0.0.1", False),
        ("http://sub.gpu.test", False),
        ("http://notgpu.test", False),
        ("http://192.0.2.1", False),
    ],
)
def test_own_machines_are_loopback_and_those_listed(url, is_own):
    settings = ModelSettings(base_url=url, own_hosts=["GPU.test:11434", "2001:db8::7", "http://Склад.test/"])
    assert chat_model(settings).endpoint.is_own is is_own


def test_private_orders_are_refused_to_another_host_before_any_request(private, model, provider):
    message = refusal(private, model.settings(provider, base_url=f"http://models.test:{model.server_port}"))
    assert "private" in message
    assert "list it in model.own_hosts" in message
    assert model.requests == []


@pytest.mark.parametrize("host", ["127.0.0.1", "gpu.test"])
def test_private_orders_go_straight_to_an_own_machine_pinned_to_local_models(private, model, proxy, host):
    model.script += [call("get_order", order_id=1001), "Done."]
    settings = model.settings(base_url=f"http://{host}:{model.server_port}", own_hosts=["gpu.test"])
    with about(private, settings) as conversation:
        assert conversation.ask("Why?").data_label == "private"
    assert "private words" in model.last_told()
    assert [chat["model"] for chat in model.chats] == ["qwen3:4b-instruct:local"] * 2
    assert proxy.requests == []


def test_a_redirect_is_not_followed(private, model, provider):
    with ModelServer() as elsewhere:
        model.script.append(Raw(307, "", [("location", f"{elsewhere.url}/api/chat")]))
        assert "redirect, which is never followed" in refusal(private, model.settings(provider))
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    "name",
    [
        "big:cloud",
        "big:120b-Cloud",
        "big:cloud:local",
        "helper",
        "Helper:latest",
        "helper:local",
        "registry.ollama.ai/library/helper",
    ],
)
def test_private_orders_are_refused_to_a_remote_model_by_any_name(private, model, provider, name):
    model.installed.append({"name": "helper:latest", **REMOTE})
    assert "OLLAMA_NO_CLOUD=1" in refusal(private, model.settings(provider, name=name))
    assert model.chats == []


def test_a_remote_model_beside_the_chosen_one_matters_only_if_names_are_unclear(model):
    model.installed.append({"name": "helper:latest", **REMOTE})
    assert chat_model(model.settings("openai")).remote_host() is None
    assert chat_model(model.settings("openai", name="helper@sha256:1")).remote_host() == REMOTE["remote_host"]
    model.installed = None
    assert chat_model(model.settings("openai", name="helper")).remote_host() is None


@pytest.mark.parametrize(
    "listing", [Raw(503, "busy"), Raw(200, {"models": [{"name": 7}, {"name": "helper", **REMOTE}]})]
)
def test_a_server_that_fails_to_say_where_its_models_run_gets_nothing(private, model, monkeypatch, listing):
    monkeypatch.setattr(model, "answer", lambda request: model.requests.append(request) or listing)
    assert "failed to say where" in refusal(private, model.settings("openai", name="helper"))
    assert model.chats == []


def test_a_model_that_turns_remote_is_sent_nothing_more(private, model, provider):
    def turn_remote(_):
        model.installed[0] |= REMOTE
        return call("get_order", order_id=1001)

    model.script.append(turn_remote)
    assert "cloud.test" in refusal(private, model.settings(provider))
    assert len(model.chats) == 1


def test_a_demo_goes_anywhere(demo, proxy):
    proxy.script += [call("get_order", order_id=1400), "Done."]
    with about(demo, ModelSettings(base_url="http://models.test", name="big:cloud")) as conversation:
        assert conversation.ask("Why?").data_label == "demo"
    assert proxy.requests[-1].path == "http://models.test/api/chat"
    assert proxy.chats[-1]["model"] == "big:cloud"


@pytest.mark.parametrize("order_id", [424242424, 1])
def test_a_private_import_stops_an_outside_model_in_mid_question(demo, proxy, order_id):
    """An unknown order's error would name the newest one."""
    proxy.script.append(lambda _: demo.publish() and call("get_order", order_id=order_id))
    assert "now served are private" in refusal(demo, ModelSettings(base_url="http://models.test"))
    assert len(proxy.chats) == 1


def test_an_outside_models_server_never_opens_private_orders(demo, proxy, monkeypatch):
    """The second line of defence, with the client's own look at the label put out of action."""
    monkeypatch.setattr(asking.DataPolicy, "saw", lambda self, label: None)
    proxy.script += [lambda _: demo.publish() and call("get_order", order_id=1), call("list_orders"), "Done."]
    with about(demo, ModelSettings(base_url="http://models.test")) as conversation:
        conversation.ask("Why?")
    assert "--demo-only" in proxy.last_told()
    assert "424242424" not in json.dumps(proxy.chats)


def test_a_conversation_stays_private_after_a_demo_replaces_its_snapshot(private, model, demo_home):
    model.script += [call("get_order", order_id=1001), "Done."]
    with about(private, model.settings()) as conversation:
        conversation.ask("Why?")
        shutil.copytree(demo_home / "snapshots", private.home / "snapshots", dirs_exist_ok=True)
        model.installed[0] |= REMOTE
        with pytest.raises(CounterhandError, match="private"):
            conversation.ask("And now?")
    assert len(model.chats) == 2


def test_the_label_is_that_of_the_snapshot_named_in_the_environment(private, model, demo_home, monkeypatch):
    monkeypatch.setenv("SHOP_DB_PATH", str(private.report.path))
    private.home = demo_home
    assert "private" in refusal(private, model.settings(name="big:cloud"))


def test_the_server_is_given_no_secret(private, model, monkeypatch):
    from counterhand.owner import mcp_client as connection

    for name in ("OPENAI_API_KEY", "COUNTERHAND_MAIL__PASSWORD", "COUNTERHAND_LIMITS__REDIS_URL"):
        monkeypatch.setenv(name, "canary")
    monkeypatch.setenv("COUNTERHAND_SHOP__TIMEZONE", "Asia/Tokyo")
    started, start = [], connection.stdio_client
    monkeypatch.setattr(connection, "stdio_client", lambda *given: started.append(given[0]) or start(*given))
    model.script += [call("summary_stats", period="today"), "Done."]
    with about(private, model.settings()) as conversation:
        assert next(conversation.ask("Why?").calls()).result["range"]["timezone"] == "Asia/Tokyo"
    assert "canary" not in started[0].env.values()
