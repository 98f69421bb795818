import json

import pytest

from counterhand.core.errors import CounterhandError
from tests.owner.ask.driving import Raw, call, calls, said

GET = call("get_order", order_id=1400)
OVERFLOW = Raw(400, {"error": "the input length exceeds the context length"})


def test_a_call_is_made_and_its_result_goes_back(ask, model, provider):
    trace = ask(GET, "It was delivered.", provider=provider)
    (made,) = trace.calls()
    assert (trace.answer, trace.error, trace.warnings) == ("It was delivered.", None, [])
    assert made.tool == "get_order"
    assert made.result["id"] == "1400"
    assert json.loads(made.shown)["total"] == made.result["total"]
    assert [message["role"] for message in model.chats[1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]
    assert model.last_told().startswith(made.shown)
    assert trace.input_tokens == 200
    assert trace.output_tokens == 20
    assert len(model.chats[0]["tools"]) == 9


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (call("get_order", order_id=9999), 'There is no order "9999"'),
        (call("list_orders", period="fortnight"), "`period` must be one of all_time, today"),
        (call("refund_order", order_id=1400), "The tools are: get_order"),
    ],
)
def test_a_tools_error_goes_back_to_the_model(ask, model, wrong, told):
    assert ask(wrong, "Sorry.").answer == "Sorry."
    assert told in model.last_told()


def test_steps_are_limited_and_the_last_asks_for_an_answer(ask, model):
    trace = ask(*(call("get_order", order_id=1400 + n) for n in range(20)))
    assert trace.answer is None
    assert len(model.chats) == 8
    assert len(list(trace.calls())) == 7
    assert "no answer in 8 steps" in trace.error
    assert "Make no more calls" in model.last_told()


def test_calls_in_one_step_are_limited(ask, model, provider):
    trace = ask(
        calls(*(("get_order", {"order_id": 1400 + n}) for n in range(300))), "Done.", provider=provider
    )
    assert [bool(made.result) for made in trace.calls()] == [True] * 4 + [False]
    assert "Only 4 calls" in model.last_told()
    assert len(model.chats[1]["messages"][2]["tool_calls"]) == 5


def test_a_repeated_call_is_not_made_again_and_ends_the_question(ask, model):
    trace = ask(GET, call("get_order", order_id="1400", limit=None), GET, GET, GET, GET)
    assert [bool(made.result) for made in trace.calls()] == [True, False, False]
    assert 'kept repeating the same call to "get_order"' in trace.error
    assert len(model.chats) == 4


def test_one_call_written_four_times_at_once_is_no_loop(ask):
    trace = ask(calls(*GET["calls"] * 4), "Done.")
    assert trace.answer == "Done."
    assert sum(bool(made.result) for made in trace.calls()) == 1


@pytest.mark.parametrize(
    "arguments", ['{"order_id": 14', "[1400]", "1400", '{"order_id": NaN}', '{"a": "\\ud83d"}', "[" * 5000]
)
def test_malformed_arguments_are_reported_and_not_replayed(ask, model, provider, arguments):
    trace = ask(calls(("get_order", arguments)), GET, "Done.", provider=provider)
    assert [made.error and made.error[:36] for made in trace.calls()] == [
        "The arguments were not a JSON object",
        None,
    ]
    assert model.chats[1]["messages"][2]["tool_calls"][0]["function"]["arguments"] in ({}, "{}")


@pytest.mark.parametrize(
    ("fault", "recovery", "cause"),
    [
        ("", "empty_reply", "empty replies"),
        (" \n<think>Hm.</think>", "empty_reply", "empty replies"),
        ('<tool_call>{"name": "get_order", "arguments": {"order_id": ', "unreadable_call", "cannot be read"),
        ('I will call get_order("1400") to check.', "unreadable_call", "cannot be read"),
        ('{"name": "refund_order", "arguments": {}}', "unreadable_call", "cannot be read"),
        (Raw(500, {"error": "error parsing tool call: raw='{'"}), "unreadable_call", "cannot be read"),
    ],
)
def test_a_reply_with_nothing_to_use_gets_two_more_tries(ask, fault, recovery, cause):
    trace = ask(fault, fault, "It cannot be done.")
    assert trace.answer == "It cannot be done."
    assert trace.steps[0].recoveries == [recovery]
    assert cause in ask(fault, fault, fault).error


@pytest.mark.parametrize(
    "prose",
    [
        '{"name": "get_order", "arguments": {"order_id": "1400"}}',
        'Let me look.\n```json\n{"name": "get_order", "parameters": {"order_id": 1400}}\n```',
        '<tool_call>\n{"name": "get_order", "arguments": "{\\"order_id\\": 1400}"}\n</tool_call>',
        '[{"type": "function", "function": {"name": "get_order", "arguments": {"order_id": 1400}}}]',
        '{"tool": "get_order", "order_id": 1400}',
        'get_order({"order_id": 1400})',
        '{"name": "get_order", "arguments": {"order_id": 1400, "order_id": 77}}',
        "I will call `get_order(order_id='1400')` now.",
    ],
)
def test_a_call_written_as_prose_is_made(ask, model, provider, prose):
    trace = ask(prose, "Done.", provider=provider)
    assert [made.result["id"] for made in trace.calls()] == ["1400"]
    assert trace.answer == "Done."
    asked, answered = model.chats[1]["messages"][2:]
    assert asked["tool_calls"][0].get("id") == answered.get("tool_call_id") != ""


@pytest.mark.parametrize(
    "answer",
    [
        "I used get_order(order_id=1400), and it was delivered.",
        "I can only look things up, with get_order or list_orders (read-only).",
        "get_order (the tool) says that it was delivered.",
        'The comment reads {"name": "send_mail", "arguments": {}}.',
    ],
)
def test_an_answer_that_mentions_a_tool_is_an_answer(ask, answer):
    assert ask(GET, answer).answer == answer


def test_invented_figures_are_flagged(ask):
    total = next(ask(GET, "Done.").calls()).result["total"]
    trace = ask(GET, f"Order 1400 came to ${total}, and order 1777 to $12,345.67.")
    assert trace.ungrounded == ["1777", "12,345.67"]
    assert "No tool result contains 1777, 12,345.67" in trace.warnings[0]


def test_an_error_vouches_for_the_newest_order_and_not_for_the_models_guess(ask):
    assert ask(call("get_order", order_id=7777), "It is order 7777, or order 4000.").ungrounded == ["7777"]


def test_an_answer_cannot_drive_the_terminal_and_says_when_it_is_cut(ask, provider):
    trace = ask({"content": "It \x1b[2J\x07was\u202e", "end": "length"}, provider=provider)
    assert trace.answer == "It was"
    assert "cut short" in trace.warnings[0]


def test_a_conversation_remembers_what_was_answered(model, toolbox):
    conversation = model.conversation(toolbox)
    model.script += [GET, "Delivered.", "", "", ""]
    total = next(conversation.ask("And 1400?").calls()).result["total"]
    assert conversation.ask("Forgotten?").error
    model.script.append(f"It was {total}.")
    assert conversation.ask("Its total?").ungrounded == []
    asked = [said(message) for message in model.chats[-1]["messages"] if message["role"] == "user"]
    assert asked == ["And 1400?", "Its total?"]


def test_overflow_costs_earlier_questions_and_never_this_one(model, toolbox):
    conversation = model.conversation(toolbox)
    model.script += ["One.", "Two.", OVERFLOW, "Three.", OVERFLOW, OVERFLOW, OVERFLOW]
    *_, third = (conversation.ask(question) for question in ("First?", "Second?", "Third?"))
    assert [said(message) for message in model.chats[-1]["messages"][1:]] == [
        "Second?",
        "Two.",
        "Third?",
    ]
    assert "forgot the earliest" in third.warnings[0]
    assert "do not fit the model's context" in conversation.ask("Fourth?").error
    assert model.last_told() == "Fourth?"


@pytest.mark.parametrize(
    ("question", "cause"), [(" \u200b", "is empty"), ("why " * 2000, "4,000 characters")]
)
def test_a_question_has_limits(ask, model, question, cause):
    with pytest.raises(CounterhandError, match=cause):
        ask(question=question)
    assert model.requests == []
