"""Every notice has a wording for each language and surface, and no code reads one."""

import ast
import pickle
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import counterhand
from counterhand.core.notices import Notice, Surface, from_json, to_json, worded
from counterhand.ingest.orders.ledger import Doubt
from counterhand.locales import CODES, language_file
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS, SALES_FIGURES

SOURCE = {
    path: ast.parse(path.read_text("utf-8")) for path in Path(counterhand.__file__).parent.rglob("*.py")
}
COMMAND_LINE = re.compile(r"--\w|counterhand \w|`|list_orders|sales_report|search_products")
ENGLISH = language_file("en")
# These read the messages of Python's `csv`, of a database and of Shopify, which come with no code.
READ_OTHERS_MESSAGES = ("delimited.py", "reader.py", "admin_client.py")
WORDINGS = {part: ENGLISH[part] | ENGLISH["english_only"][part] for part in ("notices", "remedies")}


def texts(wording):
    return [wording] if isinstance(wording, str) else list(wording.values())


def fields(wording):
    return {name for text in texts(wording) for _, name, _, _ in Formatter().parse(text) if name}


def choices(node):
    """The strings that an argument can be: one, or either side of an `if`."""
    if isinstance(node, ast.IfExp):
        return choices(node.body) + choices(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and node.value else []


def calls():
    for tree in SOURCE.values():
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", "") in ("Notice", "_gap")
                and node.args
            ):
                yield node


def test_each_notice_in_the_code_has_a_wording_and_is_given_its_values():
    made = list(calls())
    assert len(made) > 100
    for call in made:
        given = {keyword.arg for keyword in call.keywords}
        for part, argument in zip(WORDINGS, call.args, strict=False):
            for name in choices(argument):
                assert None in given or fields(WORDINGS[part][name]) <= given, name
    needed = {each.needs for each in (*SALES_FIGURES.values(), *SALES_DIMENSIONS.values())} - {""}
    assert needed | set(get_args(Doubt)) <= ENGLISH["notices"].keys()


def test_no_wording_is_unused():
    named = {
        node.value for tree in SOURCE.values() for node in ast.walk(tree) if isinstance(node, ast.Constant)
    }
    assert [name for part in WORDINGS.values() for name in part if name not in named] == []


@pytest.mark.parametrize("language", CODES)
@pytest.mark.parametrize("part", list(WORDINGS))
def test_each_language_words_all_that_a_result_can_say(language, part):
    own = language_file(language)[part]
    assert own.keys() == ENGLISH[part].keys()
    for name, wording in own.items():
        assert fields(wording) <= fields(ENGLISH[part][name]), name
        assert part == "remedies" or all(texts(wording)), name


@pytest.mark.parametrize("language", CODES)
def test_each_surface_gets_only_advice_that_works_there(language):
    file = language_file(language)
    for part in WORDINGS:
        for name, wording in (WORDINGS[part] if language == "en" else file[part]).items():
            table = {"terminal": wording} if isinstance(wording, str) else wording
            assert "terminal" in table, name
            assert table.keys() <= set(get_args(Surface)), name
            console, sync = (table.get(surface, table["terminal"]) for surface in ("console", "sync"))
            assert "terminal" in console or not COMMAND_LINE.search(console), name
            if name in ENGLISH["english_only"][part]:
                assert "counterhand " in sync or "--" not in sync, name


def test_no_code_looks_for_words_in_a_message():
    """A message is known by its code. Only the converters of old formats have nothing but the sentences."""
    message = re.compile(r"^(str\(error\)|(\w+\.)?(warning|gap|message|sentence|problem|error))$")
    found = [
        f"{path.name}: {ast.unparse(node)}"
        for path, tree in SOURCE.items()
        if path.parent.name != "upgrade" and path.name not in READ_OTHERS_MESSAGES
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
        and isinstance(node.ops[0], ast.In | ast.NotIn)
        and isinstance(node.left, ast.Constant)
        and " " in str(node.left.value)
        and message.match(ast.unparse(node.comparators[0]))
    ]
    assert found == []


def test_one_notice_is_worded_for_each_surface_and_language_and_survives_being_sent():
    gap = Notice("no_costs", "add_products").for_orders(1200)
    assert gap == "For 1,200 orders: The source has no costs, so profit is unknown."
    assert "import products" in worded(gap, "terminal")
    assert "Set up" in worded(gap, "console", "de")
    for copy in (from_json(to_json(gap)), pickle.loads(pickle.dumps(gap))):
        assert (copy, copy.code, copy.remedy, copy.values) == (gap, gap.code, gap.remedy, gap.values)


def test_a_shops_text_is_never_a_template():
    assert "{0.__class__} {names}" in Notice("no_sku", text="{0.__class__} {names}")


@pytest.mark.parametrize("language", CODES)
def test_each_figure_and_dimension_has_its_labels(language):
    labels = language_file(language)["labels"]
    assert SALES_FIGURES.keys() <= labels["figure"].keys()
    assert SALES_DIMENSIONS.keys() <= labels["by"].keys() & labels["column"].keys()
