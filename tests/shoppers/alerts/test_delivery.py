import json
import os
import time

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.shoppers.accounts import set_subscribed
from counterhand.shoppers.alerts import messages
from counterhand.shoppers.identity import address_hash
from counterhand.shoppers.mail import sender
from tests.database_servers import free_port
from tests.driving import run
from tests.exports import product, shopify, variant
from tests.shoppers.driving import CREATE, HEADER, JACKET, link_in


def test_after_a_restock_each_confirmed_shopper_gets_one_email_oldest_first(either):
    either.waiting("cy", "ann", "bob")
    either.shopper("pending", answer=None).call(CREATE, **JACKET)
    either.shopper("no-address", email="").call(CREATE, **JACKET)
    either.shopper("other-item").call(CREATE, sku="cap1")
    gone = either.shopper("gone")
    gone.call("cancel_alert", alert_id=gone.call(CREATE, **JACKET)["alert_id"])
    either.mail.received.clear()
    assert not either.deliver().outcomes
    either.stock(medium=2)
    assert (either.deliver().outcomes, either.deliver().outcomes) == ({"sent": 3}, {})
    assert either.mail.recipients == ["cy@example.com", "ann@example.com", "bob@example.com"]
    assert either.statuses() == ["notified"] * 3 + ["pending", "active", "active", "cancelled"]
    mail = either.mail.received[0]
    assert mail["From"] == "Kelvane <alerts@shop.example>"
    assert mail["Subject"] == "Jacket (M) is back in stock at Kelvane"
    for kind in ("plain", "html"):
        assert "95.00 USD" in mail.get_body([kind]).get_content()
        assert "https://shop.example/products/jacket" in mail.get_body([kind]).get_content()
    unsubscribe = f"List-Unsubscribe: <{link_in(mail, 'unsubscribe')}>\r\n"
    unsubscribe += "List-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n"
    assert unsubscribe.encode() in either.mail.raw[1]


@pytest.mark.parametrize(
    "row",
    ["jacket,Jacket,Size,M,J-M,95,0,continue", "jacket,Jacket,Size,M,J-M,95,,deny", "hat,Hat,,,,5,9,deny"],
)
def test_a_backorder_an_unknown_stock_or_a_missing_product_sends_nothing(alerts, row):
    alerts.waiting("ann")
    alerts.publish(HEADER + row)
    assert alerts.deliver().outcomes == {}
    assert alerts.statuses() == ["active"]


def test_stock_is_checked_again_before_each_message(either):
    either.waiting("ann", "bob")
    either.stock(medium=1)
    either.mail.on_data = either.stock
    assert either.deliver().outcomes == {"sent": 1, "dropped": 1}
    assert either.statuses() == ["notified", "active"]
    either.stock(medium=1)
    either.deliver()
    assert either.mail.recipients == ["ann@example.com", "bob@example.com"]


def test_with_the_mail_server_down_nothing_is_lost_and_retries_back_off(either):
    either.waiting("ann")
    either.stock(medium=5)
    either.settings["mail"]["port"] = free_port()
    attempts = []
    for minute in range(16):
        attempts += [minute] * either.deliver().outcomes["down"]
        either.wait(minutes=1)
    assert attempts == [0, 1, 3, 7, 15]
    either.settings["mail"]["port"] = either.mail.port
    assert either.deliver().still_queued == 1
    assert either.statuses() == ["active"]
    either.wait(hours=1)
    assert either.deliver().outcomes == {"sent": 1}


def test_one_bad_message_holds_up_nobody_but_an_outage_ends_the_run(alerts):
    alerts.waiting(*"abcdef")
    alerts.stock(medium=5)
    alerts.mail.replies = {f"{name}@example.com": "421 Closing" for name in "acdef"}
    assert alerts.deliver().outcomes == {"down": 4, "sent": 1}
    assert alerts.mail.recipients == ["b@example.com"]


def test_mail_goes_where_the_note_says(alerts):
    alerts.shopper(email="").call(CREATE, **JACKET)
    for email in ("old@example.com", "new@example.com", ""):
        assert "gets one email" in alerts.shopper(email=email).call(CREATE, **JACKET)["note"]
    alerts.stock(medium=5)
    alerts.mail.replies = {"new@example.com": "550 No such user"}
    assert alerts.deliver().outcomes == {"refused": 1}
    alerts.stock()
    assert "was refused" in alerts.shopper(email="").call(CREATE, **JACKET)["note"]


def test_two_accounts_with_one_mailbox_get_one_email(either):
    either.waiting("ann")
    either.shopper("ann-at-work", email="Ann@example.com").call(CREATE, **JACKET)
    either.stock(medium=5)
    either.deliver()
    assert len(either.mail.received) == 1
    assert either.statuses() == ["notified", "notified"]


def test_a_confirmation_that_cannot_be_sent_says_so_and_is_retried(alerts):
    alerts.mail.replies = {"ann@example.com": "451 Busy", "bob@example.com": "550 No such user"}
    assert "not emailed yet" in alerts.shopper(answer=None).call(CREATE, **JACKET)["note"]
    assert "was refused" in alerts.shopper("bob", answer=None).error(CREATE, **JACKET)
    alerts.mail.replies.clear()
    alerts.wait(minutes=1)
    alerts.deliver()
    assert alerts.mail.recipients == ["ann@example.com"]
    assert alerts.statuses() == ["pending", "cancelled"]


def test_a_retry_carries_the_same_message_id(alerts, monkeypatch):
    (alert_id,) = alerts.waiting("ann")
    alerts.stock(medium=5)
    with monkeypatch.context() as patch:
        patch.setattr(messages, "update", None)  # Dies after the server has taken the message.
        with pytest.raises(TypeError):
            alerts.deliver()
    alerts.deliver()
    assert [mail["Message-ID"] for mail in alerts.mail.received] == [f"<{alert_id}.restock@shop.example>"] * 2


def test_the_send_rate_spaces_messages(alerts, monkeypatch):
    alerts.waiting("ann", "bob", "cy")
    alerts.stock(medium=5)
    alerts.settings["alerts"]["sends_per_minute"] = 2
    pauses, start = [], time.time()

    class Clock:
        sleep = pauses.append
        time = staticmethod(lambda: start + sum(pauses))

    monkeypatch.setattr(sender, "time", Clock)
    alerts.deliver()
    assert pauses == [0, 30, 30]


def test_refusals_are_set_aside_and_shown_while_the_rest_go_on(either):
    either.waiting("ann", "bob", "cy")
    either.shopper("di", answer=None).call(CREATE, sku="cap1")
    either.stock(medium=5)
    either.mail.replies = {
        "ann@example.com": "550 No such user ann@example.com",
        "bob@example.com": "452 Full",
    }
    environment = os.environ | either.variables()
    done = run("alerts", "deliver", env=environment)
    assert (done.returncode, done.stdout) == (1, "Sent 1 message. Set aside: 1. Waiting for a retry: 1.\n")
    listed = json.loads(run("alerts", "list", "--json", env=environment).stdout)
    assert [(v["sku"], v["status"], v["waiting"], v["unconfirmed"]) for v in listed["variants"]] == [
        ("J-M", "in_stock", 2, 0),
        ("CAP1", "out_of_stock", 0, 1),
    ]
    assert [(each["state"], each["error"]) for each in listed["unsent"]] == [
        ("set aside", "the mail server said 550 No such user [email]"),
        ("to be retried", "the mail server said 452 Full"),
    ]
    either.mail.replies.clear()
    either.wait(hours=2)
    assert either.deliver().outcomes == {"sent": 1}
    assert either.deliver(retry_now=True).outcomes == {"sent": 1}


def test_an_unsubscribed_mailbox_gets_nothing_more_under_any_account(either):
    either.waiting("ann")
    either.shopper("ann-at-work", email="ANN@example.com").call(CREATE, **JACKET)
    either.stock(medium=5)
    either.mail.replies = dict.fromkeys(("ann@example.com", "ANN@example.com"), "421 Closing")
    either.deliver()
    set_subscribed(either.state(), address_hash("ann@example.com"), time.time(), wanted=False)
    either.mail.replies.clear()
    either.wait(days=400)
    either.deliver(retry_now=True)
    for name in ("ann", "third-account"):
        assert "has unsubscribed" in either.shopper(name, email="ann@example.com").error(CREATE, sku="cap1")
    assert either.mail.received == []


def test_an_alert_that_moves_to_an_unsubscribed_mailbox_is_cancelled(alerts):
    alerts.waiting("ann")
    set_subscribed(alerts.state(), address_hash("quiet@example.com"), time.time(), wanted=False)
    alerts.shopper(email="quiet@example.com").call("list_my_alerts")
    alerts.stock(medium=5)
    assert alerts.deliver().outcomes == {"dropped": 1}
    assert alerts.statuses() == ["cancelled"]


def test_closed_alerts_expire_and_take_the_address_with_them(either):
    either.waiting("ann")
    either.shopper("bob").call(CREATE, sku="cap1")
    either.stock(medium=5)
    either.deliver()
    for days, left in ((29, ["notified", "active"]), (2, ["active"])):
        either.wait(days=days)
        either.deliver()
        assert either.statuses() == left
    assert either.ask("SELECT email FROM shoppers") == [("bob@example.com",)]
    assert either.ask("SELECT * FROM outbox") == []


@pytest.mark.parametrize("name", ["Canary@example.com", "canary"])
def test_forget_erases_a_shopper_from_the_files_too(alerts, name):
    alerts.waiting("canary", "bob")
    alerts.shopper("canary", answer=None).call(CREATE, sku="cap1")
    assert run("alerts", "forget", name).stdout == "Erased 1 shopper and 2 alerts.\n"
    assert alerts.statuses() == ["active"]
    assert alerts.ask("SELECT * FROM outbox") == []
    assert b"bob@" in (
        stored := b"".join(path.read_bytes() for path in alerts.home.rglob("*") if path.is_file())
    )
    assert b"canary" not in stored
    assert "No shopper has" in run("alerts", "forget", name).stderr


def test_with_no_channel_it_says_what_to_set(alerts):
    alerts.waiting("ann")
    alerts.settings["mail"] = {}
    with pytest.raises(CounterhandError, match="no way to send"):
        alerts.deliver()


def test_the_mail_shows_the_picture_of_its_own_colour(alerts, mail):
    def publish(quantity):
        options = {"name1": "Color", "name2": "Size", "value2": "S"}
        alerts.publish(
            shopify(
                product("Coat", value1="Red", image="https://shop.example/red.jpg", **options),
                variant("coat", "Blue", value2="S", variant_image="https://shop.example/blue.jpg"),
                variant("coat", "Blue", value2="M", quantity=quantity),
            )
        )

    publish(0)
    alerts.shopper().call(CREATE, sku="coat", size="Blue / M")
    publish(5)
    alerts.deliver()
    assert "blue.jpg" in mail.received[0].get_body(["html"]).get_content()
