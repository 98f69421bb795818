import json
import re
from datetime import date

import pytest

from counterhand.owner.ask.agent.briefing import briefing
from counterhand.owner.ask.toolbox import open_toolbox
from tests.owner.ask.driving import call

BOTH = call("summary_stats", period="last_week", since="2026-05-04", until="2026-05-10", group_by=None)
DATES = {"since": "2026-05-04", "until": "2026-05-10"}


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("Revenue last week?", {"period": "last_week"}),
        ("May I see last week's revenue?", {"period": "last_week"}),
        ("Выручка за прошлую неделю по заказу 1400?", {"period": "last_week"}),
        ("Revenue from 2026-05-04 to 2026-05-10?", DATES),
        ("Revenue from May 4 to 10?", DATES),
        *(
            (question, DATES)
            for question in ("May revenue?", "From 5/4 to 5/10?", "С 04.05 по 10.05?", "Since Monday?")
        ),
        ("Выручка с 4 по 10 мая?", DATES),
    ],
)
def test_of_a_period_and_dates_the_question_decides(ask, question, kept):
    (made,) = ask(BOTH, "Done.", question=question).calls()
    assert made.arguments == kept


@pytest.mark.parametrize(
    ("question", "until"), [("On May 4?", "2026-05-04"), ("On May 4, UTC?", "2026-05-04T23:59:59Z")]
)
def test_a_day_is_the_shops_unless_the_question_gives_times(ask, question, until):
    whole_day = call("summary_stats", since="2026-05-04T00:00:00Z", until="2026-05-04T23:59:59Z")
    (made,) = ask(whole_day, "Done.", question=question).calls()
    assert made.arguments["until"] == until


def test_a_summary_that_would_ignore_its_signal_lists_those_orders(ask, toolbox):
    (made,) = ask(call("summary_stats", signal="double_charge", group_by="none"), "Done.").calls()
    assert (
        made.result["matched_count"] == toolbox.call("summary_stats", {}).result["signals"]["double_charge"]
    )


@pytest.mark.parametrize("server", ["orders", "services"])
def test_every_example_is_a_call_that_the_server_takes(demo_home, server):
    with open_toolbox(server, demo_home, {}) as tools:
        opening = briefing(tools.instructions, tools.tools, date(2026, 6, 17)).before_first_question
        examples = [json.loads(line) for line in re.findall(r"(?m)^\{.*", opening)]
        errors = [tools.call(each["name"], each["arguments"]).error for each in examples]
    assert len(examples) >= 2
    assert [
        error for error in errors if error and not error.startswith(("There is no ", "No current service"))
    ] == []
