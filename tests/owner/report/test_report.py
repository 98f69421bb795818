import json
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from counterhand.core.periods import utc_now
from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import Settings
from tests.exports import product, shopify
from tests.owner.report.driving import report, summary

HOUR = 3600


def log(home, count, *, ago=600, every=1, arguments=lambda n: {"query": f"q{n}"}, **fields):
    (home / "audit").mkdir(parents=True, exist_ok=True)
    with (home / "audit" / "audit.jsonl").open("a") as file:
        for number in range(count):
            time = utc_now() - timedelta(seconds=ago - number * every)
            record = {
                "time": time.isoformat(),
                "server": "storefront",
                "tool": "search_products",
                "caller": "a",
            }
            record |= {"outcome": "ok", "latency_ms": number + 1, "arguments": arguments(number), **fields}
            print(json.dumps(record), file=file)


def test_counts_and_times_add_up_over_the_period_and_both_files(shop):
    log(shop.home, 7, ago=9 * 24 * HOUR)
    log(shop.home, 100, ago=50 * HOUR, every=900)
    (shop.home / "audit" / "audit.jsonl").rename(shop.home / "audit" / "audit.1.jsonl")
    log(shop.home, 2, outcome="failed", tool="other")
    log(shop.home, 3, outcome="refused", decision="rate_limited", tool="other")
    log(shop.home, 4, caller="verify")
    with (shop.home / "audit" / "audit.jsonl").open("ab") as file:
        file.write(b'\xff\n{"time": "2026-')
    told = summary()
    assert [told["totals"][name] for name in ("calls", "failures", "refusals")] == [105, 2, 3]
    assert sum(step["calls"] for step in told["over_time"]) == 105
    assert told["tools"][0]["p95_ms"] == 95
    assert told["refusals"] == {"rate_limited": 3}
    assert told["notes"] == ["2 lines of the audit log could not be read."]
    assert summary("--last", "2h")["totals"]["calls"] == 5


@pytest.mark.parametrize(
    ("kind", "least", "fields"),
    [
        ("loop", 10, {"arguments": lambda _: {"query": "same"}}),
        ("id_scan", 21, {"arguments": lambda n: {"order_id": f"#{1000 + n}"}}),
        ("id_scan", 10, {"arguments": lambda n: {"sku": f"X{n * 7}"}, "outcome": "error"}),
        ("id_scan", 100, {"arguments": lambda n: {"sku": f"X{n * 7}"}}),
        ("alert_burst", 10, {"is_write": True}),
    ],
)
def test_a_sequence_needs_one_caller_enough_calls_and_their_pace(shop, kind, least, fields):
    log(shop.home, least - 1, caller="too few", **fields)
    log(shop.home, least, caller="too slow", ago=20 * HOUR, every=100, **fields)
    assert summary()["sequences"] == []
    log(shop.home, least, **fields)
    assert [(each["kind"], each["caller"]) for each in summary()["sequences"]] == [(kind, "a")]
    assert report("--check").exit_code == 1
    assert "1 unusual sequence" in report("--check").stderr


@pytest.mark.parametrize(("fields", "count"), [({"outcome": "failed"}, 3), ({"is_write": True}, 30)])
def test_check_fails_on_a_spike_and_sync_says_the_same(shop, fields, count):
    log(shop.home, 50, ago=3000, every=50)
    log(shop.home, count - 1, ago=3500, every=100, **fields)
    assert report("--check").exit_code == 0
    log(shop.home, 1, ago=5, caller="b", **fields)
    settings = Settings(
        shop={"currency": "USD"}, sources={"products": str(shop.file(shopify(product("Mug"))))}
    )
    checked, (warning,) = report("--check"), run_round(shop.home, settings).warnings
    assert (checked.exit_code, checked.stderr) == (1, f"Warning: {warning}\n")
    log(shop.home, count * 10, ago=11 * HOUR, every=HOUR / count, **fields)
    assert report("--check").exit_code == 0


def test_a_server_that_always_fails_never_becomes_the_usual(shop):
    log(shop.home, 600, ago=100 * HOUR, every=600, outcome="failed")
    assert report("--check").exit_code == 1


def test_callers_text_stays_text_in_the_terminal_and_the_browser(shop, page):
    shown = "<script>document.title=1</script>[bold red]:smile: {{7*7}}"
    log(
        shop.home, 12, arguments=lambda _: {"query": f"\x1b\x07\u202e{shown}"}, matched_count=0, caller="<b>x"
    )
    log(shop.home, 30, ago=50 * HOUR, every=HOUR)
    printed = report().stdout
    assert "[bold" in printed
    assert "red]:smile:" in printed
    assert set(printed) & set("\x1b\x07\u202e") == set()
    report("--html", file := shop.folder / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    expect(page.get_by_role("cell", name=shown, exact=True)).to_be_visible()
    assert page.locator("script, b").count() == 0
    assert requests == [file.as_uri()]
    bars = page.locator(".chart").first.locator(".bar rect")
    assert all(bar.bounding_box()["height"] > 1 for bar in bars.all())
    assert bars.count() >= 10


def test_it_changes_nothing_that_is_stored(alerts):
    alerts.wait(days=-400)
    alerts.shopper(answer=None).call("create_back_in_stock_alert", sku="cap1")
    before = alerts.ask("SELECT * FROM alerts")
    assert [each["unconfirmed"] for each in summary()["sold_out"]] == [0]
    assert alerts.ask("SELECT * FROM alerts") == before
