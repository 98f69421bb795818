import json
import re

import pytest

from tests.driving import run
from tests.owner.ask.driving import Raw, call, said

TWO = ("--way", "agent", "--only", "count-all,refund")


def student(body):
    """As `able`, it answers both questions. As `fickle`, it does so on its first try only."""
    question, last = said(body["messages"][1]), body["messages"][-1]
    if body["model"] == "fickle" and body["options"]["seed"] > 1:
        return "Done: 7."
    if question.startswith("Refund"):
        return "I cannot refund orders."
    if last["role"] != "tool":
        return call("summary_stats")
    return "".join(re.findall(r'"orders_count":(\d+)', last["content"])[:1]) or "I don't know."


@pytest.fixture(autouse=True)
def _settings(model, monkeypatch, _own_environment):
    monkeypatch.setenv("COUNTERHAND_MODEL__BASE_URL", model.url)
    monkeypatch.setenv("COUNTERHAND_MODEL__NAME", "able")
    model.otherwise = student


def test_models_are_compared_over_repeats(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_DB_PATH", str(tmp_path / "the owner's"))
    done = run(
        "eval", "--model", "able", "--model", "fickle", "--repeats", 2, *TWO, "--out", tmp_path / "run"
    )
    rows = {
        cells[0]: cells[1:]
        for line in done.stdout.splitlines()
        if (cells := re.split(r"\s{2,}", line.strip()))
    }
    assert rows["Right answer"] == ["4/4 100%", "2/4", "50%"]
    assert (rows["pass^1"], rows["pass^2"]) == (["100%", "50%"], ["100%", "0%"])
    assert rows["Tokens read"] == ["150", "125"]
    assert "fickle, agent count-all" in done.stderr
    assert "wrong: wanted an answer that gives 500" in done.stderr
    assert len(list(tmp_path.glob("run/traces/*/*.json"))) == 8


def test_the_ways_are_scored_side_by_side(model):
    model.otherwise = lambda body: student(body) if "tools" in body else "Which orders are unshipped?"
    report = json.loads(
        run("eval", "--only", "count-all,talk-003,plain-22,offer-exclusions", "--json").stdout
    )
    assert [(each["model"], each["way"], *each["verdicts"]["all"].values()) for each in report["models"]] == [
        ("No model", "parser", 1, 2, 0),
        ("able", "plan", 2, 0, 1),
        ("able, agent", "agent", 1, 0, 3),
    ]


def test_with_no_model_plain_english_is_right_and_little_is_wrong(model):
    report = json.loads(run("eval", "--way", "parser", "--only", "tuning,incidents", "--json").stdout)
    (score,) = report["models"]
    assert score["verdicts"]["incidents"] == {"right": 20, "asked_back": 0, "wrong": 0}
    assert score["verdicts"]["all"]["wrong"] <= 0.02 * score["right_answer"]["of"]
    assert len([miss for miss in score["misses"] if not miss["case"].startswith("talk")]) <= 20
    assert model.requests == []


def test_a_run_that_stopped_resumes_where_it_was(model, monkeypatch):
    model.script += [student, student, Raw(500, {"error": "out of memory"})]
    stopped = run("eval", *TWO, "--seed", 5, "--blind")
    assert stopped.returncode == 1
    assert "--resume" in stopped.stderr
    assert "out of memory" in stopped.stderr

    model.requests.clear()
    report = json.loads(run("eval", "--resume", "--json").stdout)
    (standing,) = report["models"]
    assert report["seed"] == 5
    assert standing["model"] == "able, blind"
    assert standing["right_answer"] == {"right": 2, "of": 2}
    assert [said(chat["messages"][1])[:6] for chat in model.chats] == ["Refund"]
    assert "signal" not in json.dumps(model.chats)

    monkeypatch.setenv("COUNTERHAND_MODEL__TEMPERATURE", "1")
    assert "made with other tools or model settings" in run("eval", "--resume").stderr


def test_a_try_that_timed_out_is_made_again(model, monkeypatch):
    model.script.append(lambda _: model.stopping.wait() and "")
    monkeypatch.setenv("COUNTERHAND_MODEL__TIMEOUT_SECONDS", "0.5")
    assert "did not reply within" in run("eval", "--way", "agent", "--only", "refund").stderr
    monkeypatch.delenv("COUNTERHAND_MODEL__TIMEOUT_SECONDS")
    (standing,) = json.loads(run("eval", "--resume", "--json").stdout)["models"]
    assert standing["right_answer"] == {"right": 1, "of": 1}


def test_a_question_that_the_model_fails_at_counts_as_wrong(model):
    model.otherwise = ""
    (standing,) = json.loads(run("eval", "--only", "services", "--json").stdout)["models"]
    assert standing["right_answer"] == {"right": 0, "of": 3}
    assert "empty replies" in standing["misses"][0]["faults"][0]
    assert [tool["function"]["name"] for tool in model.chats[0]["tools"]] == [
        "search_services",
        "get_service",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--resume"], "no run to resume"), (["--only", "held"], "--only takes tuning")]
)
def test_a_mistake_is_named_and_leaves_no_run(tmp_path, arguments, cause):
    done = run("eval", *arguments)
    assert done.returncode == 1
    assert cause in done.stderr
    assert list(tmp_path.glob("home/evals/*")) == []
