import json
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from counterhand.owner.ask.agent.grounding import ungrounded

RESULT = json.dumps(
    {
        "orders": [{"id": "1409", "total": "5913.50"}, {"id": "PS-2210", "total": "18.00"}, {"id": "1422"}],
        "created_at": "2024-12-25T17:42:29Z",
        "items": [{"sku": "BOTTLE-750", "quantity": 250, "count": 2}],
    }
)


def flagged(answer, question="Why?"):
    return ungrounded(answer, [question, RESULT], 2026)


@pytest.mark.parametrize(
    "answer",
    [
        "Revenue was $5,913.50, or 5913.5 USD, or USD5913.50.",
        "Выручка: 5 913,50 долл., заказы №1409 и 1422.",
        "Orders 1409,1422 and #ps-2210 (order 2210) came to **$18**.",
        "Orders 1409, 1422.",
        "1. On 2024-12-25 at 17:42, or 25.12.2024, or December 25, 2024, 3 orders (12.5%) of 2026.",
        "Выручка за май 5 913,50 USD, с 08.06 по 14.06.",
        "It has 2 250 g packs and a BOTTLE-750.",
    ],
)
def test_figures_from_results_pass_in_any_spelling(answer):
    assert flagged(answer) == []


@pytest.mark.parametrize(
    ("answer", "figures"),
    [
        ("Together 5,931.50.", ["5,931.50"]),
        ("About $5,914.", ["5,914"]),
        ("It cost $25, or 42 руб.", ["25", "42"]),
        ("Order 140, order #29, and order 2026.", ["140", "29", "2026"]),
        ("Orders 1409, 1423 and PS-2211.", ["PS-2211", "1423"]),
        ("Orders 1409,1423.", ["1423"]),
        ("That is 913.50 USD.", ["913.50"]),
        ("That is $2 250.", ["2 250"]),
        ("In May 19.99 went back, and in June 2 500,10 USD.", ["19.99", "2 500,10"]),
        ("In May 45 USD went back, and in May 2040 USD.", ["45", "2040"]),
        ("It cost $1409, or $250.", ["1409", "250"]),
        ("Orders 1409 and 77. Заказы 12 и 1422.", ["77", "12"]),
        ("Заказ 77 на 1 200 ₽.", ["77", "1 200"]),
    ],
)
def test_other_amounts_and_order_numbers_are_flagged(answer, figures):
    assert flagged(answer) == figures


def test_the_question_vouches_for_its_own_figures():
    assert flagged("No, order 5555 was not $1,200.50.", "Был ли заказ 5555 на 1 200,50?") == []


@given(st.integers(1, 10**11), st.sampled_from(["en_US", "ru_RU", "de_DE", "fr_FR", "de_CH", "en_IN"]))
def test_an_amount_is_known_in_every_locale_and_its_neighbour_is_not(cents, locale):
    amount = Decimal(cents).scaleb(-2)
    source = [json.dumps({"revenue": f"{amount:f}"})]

    def written(amount):
        # Babel groups Swiss amounts wrongly, as 1000000'000.00.
        swiss = f"EUR {amount:,}".replace(",", "’")
        return swiss if locale == "de_CH" else format_currency(amount, "EUR", locale=locale)

    assert ungrounded(written(amount), source, 2026) == []
    assert ungrounded(written(amount + Decimal("0.01")), source, 2026)


@given(st.text("0123456789 ,.'#$-:%٣²TZ\u00a0May", max_size=60))
def test_any_text_vouches_for_itself(text):
    assert ungrounded(text, [text], 2026) == []
