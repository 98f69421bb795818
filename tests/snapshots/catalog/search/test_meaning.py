"""Search by meaning, with the real model. The first run downloads it."""

import os
import shutil
import subprocess
import sys
from functools import partial

import pytest
from filelock import FileLock

from counterhand.ingest.catalog.meaning import writing
from counterhand.ingest.pipeline import meaning
from counterhand.owner.report.audit_log import read_calls
from counterhand.owner.report.empty_searches import empty_searches
from counterhand.snapshots.catalog import glossary
from counterhand.snapshots.catalog.tokenizer import Language
from tests.driving import COMMAND, MEANING, Shop
from tests.exports import product, shopify, variant
from tests.programs import missing


def cycles(price="45", more=()):
    return shopify(
        product("Kestrel U-Lock", type="Locks", body="A hardened steel shackle.", price=price),
        product("Osprey Cable Lock", type="Locks", name1="Color", value1="Red", quantity=0),
        variant("osprey-cable-lock", "Blue", price="70"),
        product("Heron Helmet", type="Helmets"),
        product("Floor Pump", type="Pumps", body="For bicycle tyres."),
        product("Wren", type="City Bikes", body="A bike that you will not want to stop riding."),
        *more,
    )


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    """Embedding the glossary takes ten seconds of every core, so all of a run's workers share one home."""
    own = tmp_path_factory.getbasetemp()
    made = Shop((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "meaning", None)
    made.folder.mkdir(exist_ok=True)
    with FileLock(made.folder / "lock"), pytest.MonkeyPatch.context() as patch:
        patch.delenv(MEANING)
        # A later import finds the vectors of the first.
        report = made.publish(cycles())
        if report.meaning.embedded is None:
            missing(made.warnings)
        return shutil.copytree(made.home, tmp_path_factory.mktemp("embedded") / "home")


@pytest.fixture
def shop(shop, embedded, monkeypatch):
    monkeypatch.delenv(MEANING)
    shutil.copytree(embedded, shop.home)
    return shop


def by_meaning(shop, query, **filters):
    return [hit["name"] for hit in shop.search(query, **filters)["results"] if hit["match"] == "meaning"]


@pytest.mark.parametrize(
    ("need", "kind"),
    [("stop my bike being stolen", "Locks"), ("protect my skull", "Helmets"), ("my tyres need air", "Pumps")],
)
def test_a_need_finds_what_meets_it(shop, need, kind):
    page = shop.search(need)
    first = page["results"][0]
    assert (first["category"], first["match"], first["exact"]) == (kind, "meaning", False)
    assert page["matched_count"] == 0


@pytest.mark.parametrize("query", ["kayak", "laptop", "crowbar", "something to cook rice in", "xqzv wrrt"])
def test_what_the_shop_does_not_sell_has_no_match_in_meaning(shop, query):
    assert by_meaning(shop, query) == []


def test_the_owner_is_told_only_of_searches_that_found_nothing(shop):
    for query in ("protect my skull", "kayak"):
        shop.search(query)
    empty = empty_searches(read_calls(shop.home).calls, Language("en"), None, shop.now)
    assert [each.query for each in empty.not_sold] == ["kayak"]


def test_exact_matches_stay_first_and_conditions_hold(shop):
    assert [hit["match"] for hit in shop.search("cable lock")["results"][:2]] == ["exact", "meaning"]
    need = "stop my bike being stolen"
    assert by_meaning(shop, need, max_price=50, in_stock_only=True) == ["Kestrel U-Lock"]
    assert by_meaning(shop, need, sort="price_asc") == ["Kestrel U-Lock", "Osprey Cable Lock"]
    assert "Osprey Cable Lock" not in by_meaning(shop, "red cable lock", in_stock_only=True)


def test_only_new_text_is_embedded_and_the_hub_is_not_asked_again(shop, monkeypatch):
    monkeypatch.delattr(writing, "from_hub")
    assert shop.publish(cycles(price="39")).meaning.embedded == 0
    assert shop.publish(cycles(more=[product("Brass Bell")])).meaning.embedded == 1
    assert by_meaning(shop, "warn walkers that I am coming") == ["Brass Bell"]


def test_words_are_served_while_a_first_import_embeds(shop, monkeypatch):
    earlier, seen = shop.home.rename(shop.folder / "earlier"), []
    # The vectors of an earlier home spare this test the glossary's.
    (vectors,) = earlier.glob("snapshots/catalog/*/meaning")
    write = writing.write_meaning

    def watched(snapshot, products, kinds, language, model, _, progress):
        seen.append(shop.found("helmet"))
        embedded = write(snapshot, products, kinds, language, model, vectors, progress)
        seen.append(by_meaning(shop, "stop my bike being stolen"))
        return embedded

    monkeypatch.setattr(writing, "write_meaning", watched)
    monkeypatch.setattr(
        writing,
        "find_model",
        partial(lambda find, home, name, _: find(home, name, vectors), writing.find_model),
    )
    shop.publish(cycles())
    assert seen == [["Heron Helmet"], []]
    assert by_meaning(shop, "stop my bike being stolen")


def test_the_model_may_come_from_a_folder(shop):
    shutil.copytree(next(shop.home.glob("snapshots/catalog/*/meaning")), shop.home / "model")
    settings = {"catalog": {"meaning_model": "model"}}
    assert shop.publish(cycles(), settings=settings).meaning.embedded == 0
    (shop.home / "model" / "model.onnx").write_text("no model")
    assert shop.publish(cycles(), settings=settings).meaning.embedded is None
    assert "cannot be run" in shop.warnings


def test_offline_an_import_warns_and_words_serve(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    shutil.rmtree(shop.home)
    command = [*COMMAND, "import", "products", shop.file(cycles()), "--currency", "USD"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "words alone will serve" in done.stdout
    assert shop.found("helmet") == ["Heron Helmet"]
    assert by_meaning(shop, "protect my skull") == []


def test_auto_leaves_it_off_for_a_large_shop_and_for_another_language(shop, monkeypatch):
    assert "only English" in shop.publish(cycles(), settings={"shop": {"language": "fr"}}).meaning.why_off
    monkeypatch.setattr(meaning, "AUTO_MEANING_PRODUCTS", 4)
    assert "above 4 products" in shop.publish(cycles()).meaning.why_off


def test_true_has_no_limit_and_false_needs_no_import(shop, monkeypatch):
    monkeypatch.setattr(meaning, "AUTO_MEANING_PRODUCTS", 4)
    assert shop.publish(cycles(), settings={"catalog": {"search_by_meaning": True}}).meaning.embedded == 0
    shop.catalog_settings = {"search_by_meaning": False}
    assert by_meaning(shop, "protect my skull") == []


def test_a_server_starts_without_the_model_and_never_loads_the_hubs_client(shop):
    script = """
import sys, anyio, pathlib, mcp
from counterhand.serve.storefront.server import create_server
from counterhand.settings.loading import Settings
async def main():
    async with mcp.Client(create_server(pathlib.Path(sys.argv[1]), Settings())) as client:
        calls = {"get_product_details": {"sku": "wren"}, "search_products": {"query": "anti theft"}}
        for tool, given in calls.items():
            await client.call_tool(tool, given)
            print([name for name in ("numpy", "onnxruntime", "huggingface_hub") if name in sys.modules])
anyio.run(main)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, shop.home], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["[]", "['numpy', 'onnxruntime']"]


def test_every_line_of_the_glossary_has_names_and_needs():
    kinds = glossary.kinds_of_goods()
    assert len(kinds) > 1000
    assert all(all(kind.phrases) and len(kind.needs) > 1 for kind in kinds)
