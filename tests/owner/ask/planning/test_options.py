import random
from datetime import date

import pytest

from counterhand.core.countries import country_code
from counterhand.locales import CODES, language_file
from counterhand.owner.ask.planning.cues import find_cues
from counterhand.owner.ask.planning.dates import DateReader
from counterhand.owner.ask.planning.examples import every_example, standing_examples
from counterhand.owner.ask.planning.options import options_for
from counterhand.owner.ask.planning.plan import Plan
from counterhand.owner.ask.planning.spelling import likely_languages


def options(question, language="en", has_earlier=False):
    dates = DateReader(language, date(2026, 6, 17), is_month_first=True, earlier=None)
    return options_for(question, find_cues(question, language, dates), has_earlier=has_earlier)


def admits(found, plan):
    """Sales and revenue are one word in some languages."""
    wanted = {name: value for name, value in plan.items() if name not in ("language", "when")}
    wanted |= {"country": country_code(plan["country"])} if "country" in plan else {}
    wants = {"sales", "revenue"} if wanted["want"] in ("sales", "revenue") else {wanted["want"]}
    left = wanted.keys() - found.settled.keys() - {"want"}
    return (
        found.settled.items() <= wanted.items()
        and wants & set(found.choices["want"])
        and all(any(wanted[name] in each for each in found.choices.get(name, ())) for name in left)
    )


@pytest.mark.parametrize("language", CODES)
def test_the_cues_never_rule_out_an_examples_own_plan(language):
    examples = [e for e in every_example() if e.plan["language"] == language and e not in standing_examples()]
    assert len(examples) > 100
    assert [
        question
        for question, plan in examples
        if language not in likely_languages(question)
        or not admits(options(question, language, plan["want"] == "same"), plan)
    ] == []


@pytest.mark.parametrize(
    ("question", "want", "settled"),
    [
        ("revnue by mnth", "revenue", {"by": "month"}),
        ("unshiped ordrs", "orders", {"status": "unshipped"}),
        ("how many socks did we sell", "units", {}),
        ("how many cashmere stockings did we sell", "units", {}),
        ("phone case sales", "sales", {}),
        ("sales of the Best Dad Mug", "sales", {}),
        ("how much revenue do we have", "revenue", {}),
        ("refunded orders last month", "orders", {"status": "refunded"}),
        ("A customer is complaining about order PS-1042", "order", {"order": "PS-1042"}),
        ("stock of steel bottle 750", "stock", {}),
        ("jersey sales in Turkey", "sales", {"country": "TR"}),
        ("sales in Canada vs Germany", "sales", {"by": "country"}),
        ("top five orders", "orders", {"sort": "best", "limit": 5}),
        ('search comments for "address"', "events", {"text": "address"}),
    ],
)
def test_a_word_that_looks_like_another_cue_is_not_taken_for_it(question, want, settled):
    found = options(question)
    assert (found.choices["want"][0], found.settled) == (want, settled)


def test_a_product_can_only_be_words_of_the_question():
    assert options("how many blue aprons are left").choices["product"] == [
        "blue aprons",
        "blue",
        "aprons",
        "",
    ]


@pytest.mark.parametrize(
    "question", ["quanto abbiamo incassato ieri", "скільки замовлень вчора", "昨天的销售额"]
)
def test_a_language_with_no_file_is_not_taken_for_one(question):
    assert likely_languages(question) == []


@pytest.mark.parametrize("language", CODES)
def test_any_jumble_of_words_settles_only_valid_fields(language):
    shuffle = random.Random(1)
    words = [word for e in every_example() if e.plan["language"] == language for word in e.question.split()]
    words += [*language_file(language)["common_words"].split(), "0", "99", "#", '"', "x" * 90, "A1-" * 40]
    for _ in range(200):
        found = options(" ".join(shuffle.choices(words, k=7)), language, shuffle.random() < 0.5)
        assert Plan(want=found.choices["want"][0], **found.settled).given().items() >= found.settled.items()
