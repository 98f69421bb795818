from datetime import timedelta

import anyio
import pytest

from counterhand.core.errors import CounterhandError
from counterhand.locales import CODES
from counterhand.owner.digest.content import make_digest
from counterhand.owner.digest.rendering import as_html, as_text
from counterhand.owner.digest.sending import send_if_due
from counterhand.settings.loading import Settings
from tests.driving import run
from tests.orders_shop import MUG, NOW, SOLD_OUT, ago

OWNER = "owner@shop.example"
# `NOW` is a Wednesday, so last week is 8 to 14 June.
MONDAY_AFTER = NOW.replace(day=22, hour=1)


@pytest.fixture
def weeks(books):
    """Mugs sell steadily. The teapot sold until last week began."""
    books.rows["products"][SOLD_OUT - 1]["name"] = "<b>Teapot</b>"
    for days in range(1, 40):
        books.order(created_at=ago(days))
        for _ in range(2 * (days > 9)):
            books.order(items=[(SOLD_OUT, 1, 100)], created_at=ago(days))
    books.order(id=77, created_at=ago(4), items=[(MUG, 1, 50)], payments=(50, 50))
    books.order(id=66, created_at=ago(30), items=[(MUG, 1, 50)], payments=(50, 50))
    books.publish()
    return books


def digest_of(home, now=NOW, **settings):
    return anyio.run(make_digest, home, Settings(**settings), "last_week", now)


def mailing(mail):
    server = {"host": "127.0.0.1", "port": mail.port, "security": "none", "sender": "shop@shop.example"}
    return Settings(owner={"email": OWNER}, mail=server)


def test_it_tells_how_the_week_went_and_why_and_what_to_do(weeks):
    text = as_text(digest_of(weeks.home))
    for line in (
        "How it went from June 8, 2026 to June 14, 2026",
        "Net sales were 750.00 USD, from 8 orders.",
        "The period before had 2,100.00 USD, from 21 orders. The change is -1,350.00 USD (-64.3%).",
        "- Product: <b>Teapot</b>, -1,400.00 USD",
        "- 1 order: charged twice (77)",
        "- Older orders that still show a problem: 1",
        "- <b>Teapot</b>: 0 left, order 88",
    ):
        assert line in text.splitlines(), text
    assert "nothing later is known" not in text


def test_a_shops_text_stays_text_in_the_page(weeks):
    page = as_html(digest_of(weeks.home))
    assert ("&lt;b&gt;Teapot" in page, "<b>" in page) == (True, False)


def test_old_data_is_said_first(weeks):
    subject, _, first, *_ = as_text(digest_of(weeks.home, NOW + timedelta(days=30))).splitlines()
    assert ("July" in subject, first.startswith("The orders are from Jun 17, 2026")) == (True, True)


@pytest.mark.parametrize("language", [each for each in CODES if each != "en"])
def test_it_is_in_the_shops_language(weeks, language):
    english, other = (
        as_text(digest_of(weeks.home, NOW + timedelta(days=2), shop={"language": each})).splitlines()
        for each in ("en", language)
    )
    assert (len(other), set(other) & set(english)) == (len(english), {""})


def test_it_tells_what_shoppers_wait_for_and_could_not_find(alerts):
    alerts.waiting("ann", "bob")
    for query in ("umbrella", "umbrellas", "see prizes.example now"):
        alerts.shopper().call("search_products", query=query)
    text = as_text(digest_of(alerts.home, alerts.now + timedelta(minutes=5)))
    assert "2 shoppers are waiting" in text
    assert ("“umbrellas”, 2 searches" in text, "prizes" in text, "ann" in text) == (True, False, False)


def test_each_week_is_sent_once_and_a_failure_is_tried_again(weeks, mail):
    settings = mailing(mail)
    mail.replies[OWNER] = "450 Try later"
    with pytest.raises(CounterhandError, match="was not sent"):
        send_if_due(weeks.home, settings, NOW)
    mail.replies.clear()
    # On Monday it waits for the week's last orders, and on Tuesday it goes without them.
    times = (NOW, NOW, NOW + timedelta(days=4), MONDAY_AFTER, MONDAY_AFTER + timedelta(days=1))
    assert [send_if_due(weeks.home, settings, now) for now in times] == [True, False, False, False, True]
    first, second = mail.received
    assert (mail.recipients, first["Message-ID"] == second["Message-ID"]) == ([OWNER] * 2, False)
    assert all("750.00 USD" in first.get_body(kind).get_content() for kind in (["plain"], ["html"]))


def test_sync_sends_it_once_across_restarts(weeks, mail, monkeypatch):
    monkeypatch.setenv("COUNTERHAND_OWNER__EMAIL", OWNER)
    assert "until mail.host or webhook.url is set" in run("sync").stderr
    for name, value in mailing(mail).mail.model_dump(exclude_defaults=True).items():
        monkeypatch.setenv(f"COUNTERHAND_MAIL__{name.upper()}", str(value))
    monkeypatch.setenv("COUNTERHAND_SHOP__WEEK_STARTS", f"{NOW.now() - timedelta(days=3):%A}".lower())
    assert ["Sent last week's" in run("sync").stdout for _ in range(2)] == [True, False]
    assert (run("digest", "--send").returncode, mail.recipients) == (0, [OWNER] * 2)


def test_the_command_prints_or_writes_it_and_overwrites_nothing_else(weeks, tmp_path):
    assert "The orders are from" in run("digest", "--period", "last_month").stdout
    assert [run("digest", "--html", tmp_path / "week.html").returncode for _ in range(2)] == [0, 0]
    assert "is not a digest" in run("digest", "--html", weeks.folder / "shop.db").stderr
    assert "Set owner.email" in run("digest", "--send").stderr
