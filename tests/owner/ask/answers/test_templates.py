import re
from datetime import UTC

import pytest

from counterhand.core.notices import Notice
from counterhand.core.wording import Wording
from counterhand.locales import CODES, language_file
from counterhand.owner.ask.planning.query import FIGURES
from counterhand.snapshots.orders.model import CAUSES
from tests.ingest.sources.shopify import order_exports
from tests.orders_shop import MUG, SOLD_OUT, TEA, Books, ago
from tests.owner.ask.answers.driving import answer

QUERIES = [
    *(language_file("en")["labels"]["figure"][name] for name in FIGURES),
    *(
        f"{subject} 'mug'"
        for subject in ("sales", "stock", "price", "reorder", "unsold", "sold out", "bought with")
    ),
    *(f"{subject} '{name}'" for subject in ("units", "stock") for name in ("tea", "vase")),
    *(
        f"revenue {days}"
        for days in ("on 7 June", "until 7 June", "1 May to 7 June", "April vs May of 'tea'")
    ),
    *(
        f"orders {each}"
        for each in ("April vs May", "May vs June", "delivered April vs May", "cancelled in May")
    ),
    *(f"orders by {by}" for by in ("day", "week", "month", "weekday", "hour", "status", "code")),
    *(f"{rank} {what}" for rank in ("top", "latest", "oldest", "worst") for what in ("orders", "products")),
    *(f"order {order}" for order in range(1001, 1011)),
    *(f"{subject} of order {order}" for subject in ("contents", "stock", "profit") for order in (1001, 1010)),
    *[
        "cancel",
        " email",
        " visitors",
        " except",
        " orders",
        " problems",
        " events",
        " details",
        " price",
        " reorder",
        " unsold",
        " sold out",
        "\n    never sold",
        " stock value",
        " aov 2 June vs 4 June",
        " refunded orders",
        " tax by day",
        " order 1001 charged twice",
        "\n    best seller stock",
        " worst seller stock",
        " comments 'gift'",
        " refunds in May",
        " why in May",
        " customers in May",
        " cohorts",
        "\n    first purchase",
        " charged twice",
        " owing",
        " products that grew most in May",
        " reorder 'mug' in 3 weeks",
        "\n    sales by hamster",
        " price and stock",
        " why tax",
        " average sales",
        " compare sales",
        " sales 31 June",
        " hello",
    ],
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
        for query in QUERIES:
            text = answer(books.server, query, language, left_aside=["landed"]).answer
            assert re.search(r"\w.*([.?”»“]|FILE)$", text.splitlines()[0]), text
            assert not re.search(r"None|[{}`]|\.\.$|: \.|\(\)", text), text
            assert language == "en" or not re.search(
                r"\b(the|with|has)\b", text.replace("By the owner", "")
            ), text
    file = language_file(language)
    every = {(section, name) for section in ("answers", "causes", "definitions") for name in file[section]}
    # These take a debt, twenty customers of one product, and a range with no end.
    assert {name for _, name in every - rendered} == {"matched_owed", "first_product", "since"}
    assert set(file["causes"]) == set(CAUSES)


def keys(table, path=""):
    if not isinstance(table, dict) or path in (".notices", ".remedies"):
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
    queries = [*QUERIES, *language_file("en")["labels"]["problem"].values()]
    queries += [f"sales by {by} in June, year over year" for by in ("category", "channel")]
    texts = [answer(books.server, query, "ru").answer for query in queries]
    assert [
        line for text in texts for line in text.splitlines() if re.search(r"\b(The|No|is|has) ", line)
    ] == []


def test_a_warning_that_is_no_notice_is_still_shown():
    told = map(Wording("de", UTC).notice, [Notice("no_events"), "Something new."])
    assert list(told) == ["Die Quelle hat kein Protokoll.", "Something new."]
