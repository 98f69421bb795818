import pytest

from tests.exports import product, shopify
from tests.shoppers.driving import CREATE, JACKET

BUSY = {"ann@example.com": "421 4.3.2 Service not available"}


def text_of(mail):
    return mail.get_body(["plain"]).get_content()


def test_asking_again_sends_the_link_again_within_the_days_limit(either):
    host = either.shopper(answer=None)
    first = host.call(CREATE, **JACKET)
    host.call(CREATE, **JACKET)
    assert len(either.mail.received) == 1
    for _ in range(7):
        either.wait(minutes=2)
        again = host.call(CREATE, **JACKET)
    assert (again["alert_id"], again["created"]) == (first["alert_id"], False)
    assert "no more links today" in again["note"]
    assert (again["outcome"], "was emailed" in again["note"]) == ("no_new_link", False)
    assert len({mail["Message-ID"] for mail in either.mail.received}) == 5
    assert either.statuses() == ["pending"]


def test_the_outcome_says_whether_a_link_went_out(alerts):
    host, alerts.mail.replies = alerts.shopper(answer=None), BUSY
    assert host.call(CREATE, **JACKET)["outcome"] == "link_queued"
    alerts.mail.replies = {}
    alerts.wait(minutes=2)
    assert host.call(CREATE, **JACKET)["outcome"] == "link_sent"
    assert len(alerts.mail.received) == 1


@pytest.mark.parametrize(("late", "promised"), [(0.02, 23), (20, 4), (23, 1), (23.5, 24), (72, 24)])
def test_a_late_mail_promises_the_time_that_its_link_has(either, late, promised):
    host, either.mail.replies = either.shopper(answer=None), BUSY
    host.call(CREATE, **JACKET)
    either.mail.replies = {}
    either.wait(hours=late)
    either.deliver()
    assert f"within {promised} hour" in text_of(either.mail.received[0])
    either.wait(hours=promised, minutes=-2)
    assert host.call("list_my_alerts")["matched_count"] == 1
    either.wait(hours=1, minutes=2)
    assert host.call("list_my_alerts")["matched_count"] == 0


def test_a_link_that_cannot_be_sent_for_a_week_is_given_up(alerts):
    alerts.mail.replies = BUSY
    alerts.shopper(answer=None).call(CREATE, **JACKET)
    alerts.wait(days=7, minutes=1)
    alerts.deliver()
    assert alerts.statuses() == ["expired"]


@pytest.mark.parametrize(
    ("option", "name"),
    [("Oat Soap", "Oat Soap"), ("oat soap - Large", "Oat Soap (Large)"), ("Large", "Oat Soap (Large)")],
)
def test_a_name_is_not_doubled(alerts, option, name):
    alerts.publish(shopify(product("Oat Soap", value1=option, quantity=0)))
    assert alerts.shopper().call(CREATE, sku="oat-soap")["name"] == name
    assert f'"{name}"' in alerts.questions[0].message
