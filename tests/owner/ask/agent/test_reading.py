import json

from hypothesis import given
from hypothesis import strategies as st

from counterhand.owner.ask.agent.reading import for_model


def test_a_long_list_loses_whole_rows_and_its_cursor_and_says_so(toolbox):
    result = toolbox.call("list_orders", {"limit": 50}).result
    whole = json.loads(for_model(result, 10**6))

    @given(st.integers(1000, 6000))
    def check(room):
        text = for_model(result, room)
        shown = json.loads(text)
        rows = len(shown["orders"])
        assert len(text) <= room
        assert shown["orders"] == whole["orders"][:rows]
        assert f"the first {rows} of these 50 orders" in shown["cut"]
        assert shown["matched_count"] == result["matched_count"] > 50
        assert shown["truncated"] is True
        assert "next_cursor" not in shown

    check()
    assert "cut" not in whole
    assert whole["next_cursor"] == result["next_cursor"]


def test_an_order_keeps_its_signals_and_its_latest_events(toolbox):
    (listed, *_) = toolbox.call("list_orders", {"signal": "double_charge"}).result["orders"]
    result = toolbox.call("get_order", {"order_id": listed["id"]}).result
    shown = json.loads(for_model(result, 10))
    assert [event["message"] for event in shown["events"]] == [result["events"][-1]["message"]]
    assert shown["signals"][0]["cause"] == "double_charge"
    assert "the last 1 of these" in shown["cut"]


def test_what_says_nothing_is_left_out_but_an_empty_answer_is_not(toolbox):
    shown = json.loads(
        for_model(toolbox.call("list_orders", {"since": "2001-01-01", "until": "2001-01-02"}).result, 6000)
    )
    assert (shown["orders"], shown["matched_count"]) == ([], 0)
    assert "outside the data" in shown["warnings"][0]
    assert not {"next_cursor", "truncated", "snapshot_at"} & set(shown)
