import socket

import pytest
from pydantic import ValidationError

from counterhand.core.errors import CounterhandError
from counterhand.owner.ask.models import chat_model
from counterhand.settings.loading import load_settings
from counterhand.settings.model import ModelSettings
from tests.owner.ask.driving import Raw, call, calls


def test_the_default_is_a_small_model_in_ollama_on_this_machine():
    model = chat_model(ModelSettings())
    assert model.endpoint.url == "http://127.0.0.1:11434"
    assert model.settings.name == "qwen3:4b-instruct"


def test_ollama_is_asked_natively_with_room_and_no_silent_overflow(ask, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    ask(
        calls(("get_order", {"order_id": 1400}), thinking="Look it up."), "Done.", base_url=f"{model.url}/v1/"
    )
    request = model.requests[-1]
    assert request.path == "/api/chat"
    assert "authorization" not in request.headers
    assert request.body["options"]["num_ctx"] == 16_384
    assert request.body["truncate"] is False
    assert request.body["shift"] is False
    asked, answered = request.body["messages"][2:]
    assert asked["thinking"] == "Look it up."
    assert answered["tool_name"] == "get_order"


def test_the_key_comes_from_the_named_variable_and_is_never_shown(ask, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-canary\n")
    with pytest.raises(CounterhandError, match="Put its key in DEEPSEEK_API_KEY") as raised:
        ask(
            Raw(401, {"error": {"message": "sk-canary is wrong"}}),
            provider="openai",
            api_key_variable="DEEPSEEK_API_KEY",
        )
    assert "canary" not in str(raised.value)
    assert model.requests[-1].path == "/v1/chat/completions"
    assert model.requests[-1].headers["authorization"] == "Bearer sk-canary"


@pytest.mark.parametrize(
    ("name", "first", "sent_back"),
    [
        ("any", {"reasoning_content": "Hm."}, ["Hm.", ""]),
        ("any", {"reasoning_content": ""}, ["", ""]),
        ("deepseek-flash", {}, ["", ""]),
        ("any", {}, [None, None]),
    ],
)
def test_reasoning_goes_back_only_where_it_is_wanted(ask, model, name, first, sent_back):
    ask(calls(("summary_stats", {}), **first), call("list_orders"), "Done.", provider="openai", name=name)
    messages = model.chats[-1]["messages"]
    assert [m.get("reasoning_content") for m in messages if m["role"] == "assistant"] == sent_back


@pytest.mark.parametrize(
    ("provider", "answer", "advice"),
    [
        ("ollama", Raw(404, {"error": "model 'x' not found"}), "`ollama pull qwen3:4b-instruct`"),
        ("ollama", Raw(404, "404 page not found"), "set model.provider to openai"),
        ("ollama", Raw(400, {"error": "library/x:latest does not support tools"}), "cannot call tools"),
        ("ollama", Raw(500, {"error": "model requires more system memory"}), "more system memory"),
        ("ollama", Raw(200, "<html>A router</html>"), "Check model.provider and model.base_url"),
        ("openai", Raw(404, {"error": {"message": "The model does not exist"}}), "Check model.name"),
        ("openai", Raw(500, {"error": {"message": "tools param requires --jinja flag"}}), "--jinja"),
        ("openai", Raw(402, {"error": {"message": "Insufficient Balance"}}), "run out of credit"),
        ("openai", Raw(200, {"choices": []}), "no reply"),
        ("openai", Raw(502, "\x1b[2Jbad\ngateway"), "(bad gateway)"),
    ],
)
def test_a_servers_refusal_is_one_line_that_says_what_to_do(ask, provider, answer, advice):
    with pytest.raises(CounterhandError) as raised:
        ask(answer, provider=provider)
    assert advice in str(raised.value)
    assert str(raised.value).isprintable()


@pytest.mark.parametrize(
    "error",
    [
        "failed to parse JSON: invalid character '}' after object key",
        "empty function name",
        "XML syntax error on line 2",
    ],
)
def test_a_call_that_ollamas_qwen_parser_cannot_read_is_asked_for_again(ask, error):
    trace = ask(Raw(500, {"error": error}), "Here.")
    assert (trace.answer, trace.steps[0].recoveries) == ("Here.", ["unreadable_call"])


def test_a_reply_that_the_server_broke_off_is_no_answer(ask):
    trace = ask({"content": "The total is 1", "end": "insufficient_system_resource"}, provider="openai")
    assert trace.answer is None
    assert "broke off its reply" in trace.error


def test_a_busy_server_is_asked_three_times(ask, monkeypatch):
    monkeypatch.setattr("counterhand.owner.ask.models.endpoint._WAITS_WHEN_BUSY", (0, 0))
    assert ask(Raw(503, "loading"), Raw(429, "slow down"), "Here.").answer == "Here."
    with pytest.raises(CounterhandError, match="Try again in a while"):
        ask(*[Raw(429, "slow down")] * 3)


def test_with_no_server_it_says_how_to_start_one(ask):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(CounterhandError, match="OLLAMA_NO_CLOUD=1 ollama serve"):
            ask(base_url=f"127.0.0.1:{closed.getsockname()[1]}")


def test_a_reply_has_a_deadline_and_a_size(ask, model):
    assert (
        "Raise model.timeout_seconds"
        in ask(lambda _: model.stopping.wait() and "", timeout_seconds=0.2).error
    )
    assert "over 4,000,000 bytes" in ask("word " * 1_000_000).error


def test_openai_has_no_default_address():
    with pytest.raises(CounterhandError, match=r"set model\.base_url"):
        chat_model(ModelSettings(provider="OpenAI"))


@pytest.mark.parametrize(
    "wrong",
    [
        {"base_url": "models.test"},
        {"base_url": "ftp://127.0.0.1"},
        {"base_url": "http://127.0.0.1:80@models.test"},
        {"own_hosts": ["*.test"]},
        {"own_hosts": ["192.0.2.0/24"]},
    ],
)
def test_an_unclear_address_is_refused(wrong):
    with pytest.raises(ValidationError):
        ModelSettings(**wrong)


@pytest.mark.parametrize(
    "line", ['base_url = "https://me:canary@models.test"', 'api_key_variable = "sk-canary"']
)
def test_a_secret_in_the_wrong_setting_is_not_shown(tmp_path, line):
    (tmp_path / "counterhand.toml").write_text(f"[model]\n{line}")
    with pytest.raises(CounterhandError, match="cannot be that") as raised:
        load_settings(tmp_path)
    assert "canary" not in str(raised.value)


def test_endless_calls_are_cut_short_and_long_reasoning_gets_room(ask, model):
    cut = {"end": "length", "tokens": 400}
    trace = ask(
        calls(("get_order", {"order_id": 1400}), **cut), {"thinking": "Hm, " * 200, **cut}, "Delivered."
    )
    assert trace.answer == "Delivered."
    assert trace.warnings == []
    assert len(trace.steps) == 2
    assert [chat["options"]["num_predict"] for chat in model.chats] == [400, 400, 2048]


def test_openais_key_goes_to_another_server_only_if_it_is_named(ask, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    for named, expected in (({}, None), ({"api_key_variable": "OPENAI_API_KEY"}, "Bearer canary")):
        with pytest.raises(CounterhandError, match="Put its key in"):
            ask(Raw(401, "no"), provider="openai", **named)
        assert model.requests[-1].headers.get("authorization") == expected
    assert ModelSettings(base_url="https://api.openai.com/v1").key_variable == "OPENAI_API_KEY"
