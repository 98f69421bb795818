import json
import os
import pty
import signal
import subprocess
import threading

import pytest

from tests.driving import COMMAND, run
from tests.owner.ask.driving import call, said

GET = call("get_order", order_id=1400, note="\x1b[2J\u202e")


@pytest.fixture(autouse=True)
def _settings(model, demo_home, monkeypatch, _own_environment):
    monkeypatch.setenv("COUNTERHAND_MODEL__BASE_URL", model.url)
    monkeypatch.setenv("COUNTERHAND_HOME", str(demo_home))


def test_calls_and_warnings_go_to_stderr_and_the_answer_to_stdout(model):
    model.script += [GET, "It came to $0.07."]
    done = run("ask", "--agent", "What", "was", "1400?", "--model", "other")
    assert (done.returncode, done.stdout) == (0, "It came to $0.07.\n")
    shown, warning = done.stderr.splitlines()
    assert shown.startswith('→ get_order {"order_id": 1400')
    assert shown.isprintable()
    assert warning.startswith("Warning: No tool result contains 0.07.")
    assert model.chats[0]["model"] == "other"
    assert said(model.chats[0]["messages"][1]) == "What was 1400?"


def test_json_gives_the_trace_of_a_failure_too(model):
    model.script += [GET, "", "", ""]
    done = run("ask", "--agent", "Why?", "--json")
    trace = json.loads(done.stdout)
    assert done.returncode == 1
    assert trace["answer"] is None
    assert trace["steps"][0]["calls"][0]["result"]["id"] == "1400"
    assert done.stderr.splitlines()[-1] == f"Error: {trace['error']}"


def test_a_pipe_asks_one_question_a_line(model):
    model.script += ["Один.", "Two."]
    done = run("ask", "--agent", "--json", input="Первый?\r\n\r\nSecond?\nexit\nThird?\n")
    assert [json.loads(line)["answer"] for line in done.stdout.splitlines()] == ["Один.", "Two."]
    assert done.returncode == 0
    assert len(model.chats[1]["messages"]) == 4


def test_a_terminal_has_a_conversation_that_outlives_a_failed_question(model):
    model.script += ["", "", "", "Here."]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"First?\n\nSecond?\n\x04")
    done = run("ask", "--agent", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stdout) == (0, "Here.\n")
    assert "Error: The model kept giving empty replies" in done.stderr


def test_ctrl_c_while_the_model_thinks_ends_quietly(model):
    thinking = threading.Event()
    model.script.append(lambda _: thinking.set() or (model.stopping.wait() and ""))
    with subprocess.Popen(
        [*COMMAND, "ask", "--agent", "Why?"],
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts a background job with SIGINT ignored, and the child would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert thinking.wait(60)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode in (1, 130)


def test_with_no_orders_it_says_what_to_import(model, tmp_path):
    done = run("ask", "--agent", "Why?", "--home", tmp_path)
    assert done.returncode == 1
    assert done.stdout == ""
    assert model.requests == []
    assert done.stderr.endswith("Run: counterhand import orders SOURCE\n")
