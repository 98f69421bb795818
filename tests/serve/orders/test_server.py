import json
from datetime import timedelta

import pytest

from counterhand.serve.orders.server import create_server
from counterhand.settings.loading import Settings
from tests.driving import audit_records
from tests.orders_shop import MUG, ago


def test_the_nine_tools_fit_a_small_model_and_explain_the_traps(books):
    tools = books.server.tools()
    assert set(tools) == {
        "get_product",
        "list_orders",
        "get_order",
        "search_events",
        "summary_stats",
        "sales_report",
        "stock_report",
        "explain_change",
        "customer_report",
    }
    read = json.dumps(
        [
            {"name": t.name, "description": t.description, "inputSchema": t.input_schema}
            for t in tools.values()
        ]
    )
    assert len(read.encode()) <= 13_000
    for words in (
        "whole order",
        "grams",
        "per 100 g",
        "computed total",
        "UTC",
        "unshipped",
        "auto_cancel",
        "30 days",
        "truncated",
    ):
        assert words in read


def test_with_no_snapshot_each_call_names_the_import(books):
    assert "counterhand import orders" in books.server.error("summary_stats")


@pytest.mark.parametrize("written", [1042, "1042", "#1042", " # 1042 ", 1042.0])
def test_an_order_is_found_however_its_id_is_written(books, written):
    books.one(id=1042)
    assert books.get(written)["id"] == "1042"


def test_an_unknown_order_is_an_error_that_helps(books):
    books.one(id="#PS-1042")
    assert books.get("ps-1042")["id"] == "PS-1042"
    assert 'Did you mean "PS-1042"' in books.server.error("get_order", order_id=1042)
    assert "list_orders" in books.server.error("get_order", order_id="1' OR '1'='1")
    assert "no order" in books.server.error("search_events", order_id=7)


def test_ids_that_differ_only_in_case_are_two_orders(books):
    books.order("new", id="aB1")
    books.one(id="Ab1")
    assert books.get("aB1")["status"] == "new"
    assert books.get("Ab1")["status"] == "delivered"


def test_a_long_order_is_cut_and_says_so(books):
    order = books.one(items=[(MUG, 1, 1)] * 60, events=[("note", f"step {n}", 9 - n / 10) for n in range(12)])
    assert len(order["items"]) == 50
    assert order["items_count"] == 60
    assert order["total"] == "60.00"
    assert order["truncated"] is True
    assert [event["message"] for event in order["events"]] == [f"step {n}" for n in range(4, 12)]
    assert "search_events has the earlier events" in order["note"]


def test_orders_are_listed_whole_newest_first_and_in_pages(books):
    ids = [str(books.order(items=[(MUG, 1, 50)] * 2, created_at=ago(n % 7))) for n in range(130)]
    books.publish()
    first = books.server.call("list_orders")
    assert len(first["orders"]) == 20
    assert first["matched_count"] == 130
    assert first["truncated"] is True
    assert (first["orders"][0]["items_count"], first["orders"][0]["total"]) == (2, "100.00")
    orders = list(books.every_order())
    assert sorted(order["id"] for order in orders) == ids
    assert [order["created_at"] for order in orders] == sorted(
        (o["created_at"] for o in orders), reverse=True
    )
    assert "other filters" in books.server.error("list_orders", status="paid", cursor=first["next_cursor"])


def test_filters_combine(books):
    kept, _, old = (
        books.order("cancelled"),
        books.order("refunded"),
        books.order("cancelled", created_at=ago(40)),
    )
    books.order("cancelled", payments=[])
    books.publish()
    assert books.listed(status="Canceled", signal="refund_not_arrived") == [str(kept), str(old)]
    found = books.server.call(
        "list_orders", status="cancelled", signal="refund_not_arrived", period="last 30 days"
    )
    assert found["matched_count"] == 1
    assert found["orders"][0]["signals"] == ["refund_not_arrived"]
    assert books.listed(status="new", period=None, since="") == []
    assert "must be one of all, new, paid" in books.server.error("list_orders", status="open")


def test_a_period_wins_over_dates_and_the_range_is_echoed(books):
    books.settings["shop"] = {"timezone": "America/Denver"}
    books.order(created_at=ago(30))
    books.order(created_at="2026-06-15 05:59:59")
    books.one(created_at="2026-06-15 06:00:00")
    summary = books.summary(period="last_week", since="2020-01-01", until="nonsense")
    assert summary["orders_count"] == 1
    assert summary["warnings"] == ["The range is period=last_week. The dates were ignored."]
    assert summary["range"] == {
        "since": "2026-06-08T06:00:00Z",
        "until": "2026-06-15T06:00:00Z",
        "local_since": "2026-06-08T00:00:00-06:00",
        "local_until": "2026-06-15T00:00:00-06:00",
        "timezone": "America/Denver",
    }


@pytest.mark.parametrize("group_by", ["none", "Status", None])
def test_a_choice_that_asks_for_nothing_is_as_good_as_none(books, group_by):
    books.order(created_at=ago(30))
    books.one(created_at=ago(1))
    assert books.summary(period="all_time", group_by=group_by) == books.summary()
    since = books.summary(period="all time", since=ago(2)[:10], group_by=group_by)
    assert (since["orders_count"], since["groups"]) == (1, [])


def test_the_group_with_the_highest_revenue_is_named_where_groups_compare(books):
    books.order(created_at=ago(3))
    books.order(created_at=ago(2))
    books.order(created_at=ago(2))
    books.one(created_at=ago(1))
    by_day = books.summary(group_by="day")
    assert by_day["highest_revenue"] == by_day["groups"][1]
    assert "highest_revenue" not in books.summary()


def test_a_range_past_the_data_warns(books):
    books.order(created_at=ago(0.1))
    books.one(events=[("created", "Placed")])
    empty = books.summary(period="last_year")
    assert empty["orders_count"] == 0
    assert empty["money"][0]["revenue"] == "0.00"
    assert empty["warnings"] == [
        "The range lies outside the data, which has orders from 2026-06-07 to 2026-06-17."
    ]
    assert "starts before the data" in books.summary(period="this_year")["warnings"][0]
    assert "keeps 30 days" in books.server.call("search_events", period="last_year")["warnings"][0]
    assert books.summary(period="this_week")["warnings"] == []
    books.now += timedelta(days=2)
    assert "The data ends at 2026-06-17 12:00" in books.summary(period="this_week")["warnings"][0]


def test_events_are_found_by_any_substring_in_any_case(books):
    first = books.order(
        events=[("comment", "Где ПОСЫЛКА? 100% late", 3), ("Warehouse Note", "Straße gesperrt", 2)]
    )
    second = books.order(
        events=[("comment", "посылка пришла", 1), ("comment", f"{'blah ' * 150}needle {'blah ' * 40}", 1)]
    )
    books.add("events", type="outage", message="Card payments are down", time=ago(5))
    books.publish()

    def found(**arguments):
        return [event["order_id"] for event in books.server.call("search_events", **arguments)["events"]]

    assert found(query="посыл") == [str(second), str(first)]
    assert found(query="посыл", order_id=first) == found(query="%") == found(query="STRASSE") == [str(first)]
    assert (
        found(query="warehouse_note") == found(date_from="2026-06-15", date_to="2026-06-15") == [str(first)]
    )
    assert found(query="are down") == [None]
    assert found(query="nothing") == []
    result = books.server.call("search_events", query="comment", limit=1)
    assert result["matched_count"] == 3
    assert result["truncated"] is True
    assert "untrusted" in result["note"]
    message = books.server.call("search_events", query="needle")["events"][0]["message"]
    assert "needle" in message
    assert len(message) <= 240


def test_an_orders_events_come_with_its_signals_even_if_none_matches(books):
    order = books.order("cancelled")
    books.publish()
    found = books.server.call("search_events", order_id=order, query="complaint")
    assert found["events"] == []
    assert [signal["cause"] for signal in found["signals"]] == ["refund_not_arrived"]
    assert books.server.call("search_events")["signals"] is None


def test_a_product(books):
    books.one()
    tea = books.server.call("get_product", sku="tea")
    assert {
        name: tea[name]
        for name in ("sku", "name", "category", "unit", "price", "price_per", "stock", "is_active")
    } == {
        "sku": "TEA",
        "name": "Green Tea",
        "category": "Tea",
        "unit": "g",
        "price": "480.00",
        "price_per": "100 g",
        "stock": 2500,
        "is_active": True,
    }
    assert 'Did you mean: "POT" (Teapot)' in books.server.error("get_product", sku="teapot")


def test_the_schema_and_the_prompt(books):
    books.one()
    (schema,) = books.server.ask("read_resource", "schema://shop").contents
    for words in ("per 100 g", "keeps events for 30 days", "The source has no parcel tracking"):
        assert words in schema.text
    (message,) = books.server.ask("get_prompt", "order_postmortem", {"order_id": '1"2'}).messages
    assert 'get_order with {"order_id": "1\\"2"}' in message.content.text


def test_a_running_server_follows_imports(books):
    books.one()
    assert books.summary()["orders_count"] == 1
    books.one()
    summary = books.summary()
    assert (summary["orders_count"], summary["data_as_of"]) == (2, "2026-06-17T12:00:00Z")
    assert summary["snapshot_at"] == f"{books.report.metadata.snapshot_at:%FT%TZ}"


def test_the_audit_log_masks_what_was_searched_for(books):
    books.one(id=3035550132)
    books.server.call(
        "search_events",
        query="canary@example.com",
        order_id=3035550132,
        period="today",
        date_to="canary@example.com",
    )
    assert audit_records(books.home)[-1]["arguments"] == {
        "query": "[email]",
        "order_id": "3035550132",
        "period": "today",
        "date_to": "[email]",
    }


def test_both_names_for_a_range_work_and_another_argument_is_named(books):
    for day in ("01", "08"):
        books.order(created_at=f"2026-06-{day} 12:00:00")
    books.publish()
    for start, end in (("since", "until"), ("date_from", "date_to")):
        days = {start: "2026-06-01", end: "2026-06-02"}
        assert (books.summary(**days)["orders_count"], books.listed(**days)) == (1, ["1001"])
    assert "are one argument" in books.server.error(
        "summary_stats", since="2026-06-01", date_from="2026-06-02"
    )
    assert books.summary(country="FR")["warnings"][0].startswith('Ignored: "country".')


def test_orders_are_searched_by_id_code_and_item(books):
    books.order(id=4500)
    books.order(id=4501, promo_code="Été45")
    books.order(id=7, items=(), payments=())
    books.publish()
    for text, expected in {
        "#450": {"4500", "4501"},
        "éTÉ": {"4501"},
        "mug": {"4500", "4501"},
        "%": set(),
    }.items():
        found = books.server.call("list_orders", search=text)
        assert {order["id"] for order in found["orders"]} == expected
        assert bool(found["warnings"]) != bool(expected)


def test_what_is_to_refund_is_what_was_overpaid_and_not_the_total(books):
    books.order(id=1, payments=(100, 100, 100))
    books.order("cancelled", id=2, payments=(40,))
    books.order(
        "cancelled", id=3, payments=(100, (100, "refunded")), events=[("auto_cancel", "Out of stock")]
    )
    books.publish()
    for cause, expected in {"double_charge": "200.00", "refund_not_arrived": "40.00"}.items():
        found = books.server.call("list_orders", signal=cause)
        assert [order["to_refund"] for order in found["orders"]] == [expected]
        assert found["matched_to_refund"] == [{"currency": "USD", "total": expected}]
    refunded = books.server.call("list_orders", signal="out_of_stock_cancel")
    assert (refunded["matched_count"], "matched_to_refund" in refunded) == (1, False)
    assert books.get(1)["signals"][0]["to_refund"] == "200.00"


def test_only_the_owners_own_server_gives_long_pages(books, connect):
    for _ in range(60):
        books.order()
    books.publish()
    assert "from 1 to 50" in books.server.error("list_orders", limit=60)
    own = connect(create_server(books.home, Settings(), most_rows=1000))
    assert len(own.call("list_orders", limit=60)["orders"]) == 60
