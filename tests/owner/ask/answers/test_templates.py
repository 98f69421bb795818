import re
from datetime import UTC, date

import pytest

from counterhand.core.notices import Notice
from counterhand.core.periods import Days
from counterhand.locales import CODES, language_file
from counterhand.owner.ask.answers.wording import Wording
from counterhand.owner.ask.planning.plan import FIGURES, REFUSALS
from counterhand.snapshots.orders.model import CAUSES
from tests.ingest.sources.shopify import order_exports
from tests.orders_shop import MUG, SOLD_OUT, TEA, Books, ago
from tests.owner.ask.answers.driving import APRIL, JUNE, MAY, answer

DAY = date(2026, 6, 7)
PLANS = [
    *((want, (), {}) for want in (*FIGURES, *REFUSALS, "orders", "problems", "events", "order", "price")),
    *((want, (), {}) for want in ("reorder", "slow", "sold_out", "stock_value")),
    *((want, (), {"product": "mug"}) for want in ("sales", "stock", "price", "reorder", "slow", "sold_out")),
    *((want, (), {"product": name}) for want in ("units", "stock") for name in ("tea", "vase")),
    *(
        ("revenue", (days,), {})
        for days in (Days(DAY, DAY), Days(DAY), Days(None, DAY), Days(MAY.first, DAY))
    ),
    *(("orders", ranges, {}) for ranges in ((APRIL, MAY), (MAY, JUNE))),
    *(("orders", (APRIL, MAY), {"status": status}) for status in ("delivered", "shipped")),
    ("revenue", (APRIL, MAY), {"product": "tea"}),
    (
        "average_order",
        (Days(DAY.replace(day=2), DAY.replace(day=2)), Days(DAY.replace(day=4), DAY.replace(day=4))),
        {},
    ),
    ("orders", (MAY,), {"status": "cancelled"}),
    ("orders", (), {"status": "refunded"}),
    ("orders", (), {"status": "cancelled", "country": "FR", "unused": ("500",)}),
    *(("orders", (), {"sort": sort}) for sort in ("best", "newest", "oldest")),
    *(
        ("orders", (), {"by": by})
        for by in ("day", "week", "month", "weekday", "hour", "status", "promo_code")
    ),
    *(("sales", (), {"by": "product", "sort": sort}) for sort in ("best", "worst")),
    ("tax", (), {"by": "day"}),
    *(("order", (), {"order": str(order)}) for order in range(1001, 1011)),
    ("order", (), {"order": "1001", "problem": "double_charge"}),
    *((want, (), {"order": order}) for want in ("items", "stock", "profit") for order in ("1001", "1010")),
    *(("stock", (), {"sort": sort}) for sort in ("best", "worst")),
    ("events", (), {"text": "gift"}),
]


def with_nothing(books):
    books.rows["products"].clear()
    books.order("new", items=(), payments=(), created_at=ago(900))


def with_one_of_each(books):
    books.order(events=[("comment", "A gift")])


def with_more_than_fits(books):
    for number in range(60):
        books.add("products", sku=f"V{number}", name=f"Vase {number}", stock=number % 3, cost=2, is_active=1)
    books.order(events=[("comment", "A gift")] * 60, items=[(4 + number, 1, 5, 1) for number in range(60)])
    books.order(payments=(100, 100))
    books.order("shipped", moved=9)
    books.order(promo_code="OLD", discount=0)
    books.order("cancelled")
    books.order("cancelled", items=[(SOLD_OUT, 1, 100)], payments=(100, (100, "refunded")))
    books.order("cancelled", payments=[(100, "failed")])
    books.order("cancelled", payments=(), events=[("cancelled", "By the owner")])
    books.order("cancelled", payments=())
    books.order(items=())
    for days in range(80):
        items = [(MUG, 2, 50, 20), *[(TEA, 100, 5)] * (days > 50)]
        books.order(created_at=ago(days), items=items, promo_code="A" * (days % 2), discount=1)


@pytest.mark.parametrize("language", CODES)
def test_every_template_is_rendered_with_empty_single_and_truncated_results(
    tmp_path, connect, monkeypatch, language
):
    rendered, say = set(), Wording.say

    def recording(self, name, section="answers", /, **values):
        rendered.add((section, name))
        return say(self, name, section, **values)

    monkeypatch.setattr(Wording, "say", recording)
    for fill in (with_nothing, with_one_of_each, with_more_than_fits):
        (folder := tmp_path / fill.__name__).mkdir()
        fill(books := Books(folder, connect))
        books.publish()
        for want, ranges, fields in PLANS:
            text = answer(books.server, want, *ranges, language=language, **fields).answer
            assert re.search(r"\w.*([.?”»“]|FILE)$", text.splitlines()[0]), text
            assert not re.search(r"None|[{}`]|\.\.$|: \.|\(\)", text), text
            assert language == "en" or not re.search(
                r"\b(the|with|has)\b", text.replace("By the owner", "")
            ), text
    file = language_file(language)
    assert {
        (section, name) for section in ("answers", "causes", "definitions") for name in file[section]
    } <= rendered
    assert set(file["causes"]) == set(CAUSES)


def keys(table, path=""):
    if not isinstance(table, dict) or path in (".countries", ".notices", ".remedies"):
        return {path}
    return {key for name, value in table.items() for key in keys(value, f"{path}.{name}")}


@pytest.mark.parametrize("language", CODES)
def test_each_language_has_all_that_english_has(language):
    assert keys(language_file(language) | {"english_only": {}}) == keys(
        language_file("en") | {"english_only": {}}
    )


def test_what_the_server_says_of_a_bare_export_is_known(books):
    order_exports.publish(books, order_exports.export(order_exports.order(1001)))
    books.now = books.now.replace(month=7)
    plans = [*PLANS, *(("orders", (), {"problem": cause}) for cause in CAUSES)]
    plans += [("sales", (JUNE,), {"by": by, "compare": "previous_year"}) for by in ("category", "channel")]
    texts = [
        answer(books.server, want, *ranges, language="ru", **fields).answer for want, ranges, fields in plans
    ]
    assert [
        line for text in texts for line in text.splitlines() if re.search(r"\b(The|No|is|has) ", line)
    ] == []


def test_a_warning_that_is_no_notice_is_still_shown():
    told = map(Wording("de", UTC).notice, [Notice("no_events"), "Something new."])
    assert list(told) == ["Die Quelle hat kein Protokoll.", "Something new."]
