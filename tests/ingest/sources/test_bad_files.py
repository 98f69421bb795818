import gzip
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from counterhand.core.errors import CounterhandError
from counterhand.ingest.formats.files import MAX_CELL_CHARACTERS, MAX_FILE_BYTES
from counterhand.ingest.formats.workbooks import MAX_UNPACKED_BYTES
from tests.driving import rounds
from tests.exports import product, rss, shopify, woo
from tests.ingest.sources.google.test_products import JACKETS, tsv
from tests.ingest.sources.shopify.test_products_json import shirt
from tests.ingest.sources.test_as_saved import SAVED
from tests.ingest.sources.woocommerce.test_products_csv import SHOP, in_another_script

GOOD = shopify(product("Mug", body="Tall,\nand white"), product("Cup", body="Short,\nand blue"))
FEED = rss(*JACKETS)
JSON = json.dumps([shirt({"available": True})])
HUGE = "x" * (MAX_CELL_CHARACTERS + 1)


def zipped(name, *chunks):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as file,
    ):
        for chunk in chunks:
            file.write(chunk)
    return data.getvalue()


def workbook_with_a_far_cell(cell):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active[cell] = "x"
    book.active["A1"] = "x"
    book.save(data)
    return data.getvalue()


def workbook_of_one_string():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c t="s"><v>0</v></c>' * 20_000)
    return data.getvalue()


BAD = {
    "empty": (lambda: "", "is empty"),
    "only a BOM": (lambda: "\ufeff\n\n", "is empty"),
    "binary": (lambda: bytes(range(256)) * 20, "binary file"),
    "gzip": (lambda: gzip.compress(FEED.encode()), "binary file"),
    "a zip of no export": (lambda: zipped("photo.jpg", GOOD.encode()), "zip archive with no file"),
    "a zip in a zip": (lambda: zipped("a.csv", zipped("b.csv", GOOD.encode())), "zip archive"),
    "a zip that unpacks too far": (lambda: zipped("a.csv", *[b"a," * 10**6] * 11), "limit for zip archives"),
    "cut zip": (lambda: zipped("a.csv", GOOD.encode())[:-30], "cut-off"),
    "cut JSON lines": (lambda: '{"id": "gid://shopify/Product/1"}\n{"id": "g', "line 2, is cut off"),
    "prose": (lambda: "Dear customer\n", "not recognised"),
    "another table": (lambda: "day,visitors\nMonday,4\n", 'Its columns: "day", "visitors"'),
    "a web page": (lambda: "<!DOCTYPE html><html>Log in</html>", "web page"),
    "other XML": (lambda: "<urlset><url/></urlset>", "not an RSS or Atom"),
    "other JSON": (lambda: '{"services": []}', "not products as Shopify's"),
    "only a header": (lambda: shopify(), "has no products"),
    "an empty feed": (lambda: rss(), "has no products"),
    "an empty list": (lambda: '{"products": []}', "has no products"),
    "only drafts": (lambda: shopify(product("Mug", status="draft")), "no published products (draft: 1)"),
    "cut in a quoted cell": (lambda: GOOD[: GOOD.index("and blue")], "row 3: the file is cut off"),
    "cut in a row": (lambda: GOOD[: GOOD.rindex("0.00")], "row 3: the file is cut off"),
    "cut in a character": (lambda: (GOOD + "é,é,é").encode()[:-1], "cut off"),
    "cut JSON": (lambda: JSON[:-9], "cut off"),
    "cut XML": (lambda: FEED[:-40], "is cut off"),
    "cut xlsx": (lambda: SAVED["xlsx"][:-200], "cut-off workbook"),
    "a lost quote": (lambda: GOOD.replace('white"', "white"), "row 2: a quote is not closed"),
    "a repeated JSON key": (lambda: '{"status": "draft", "status": "active"}', 'two values for "status"'),
    "a bare ampersand": (lambda: FEED.replace("Ski", "Ski & Co"), "not well-formed XML"),
    "two price columns": (lambda: "Name,Regular price,Regular Price\nMug,1,2\n", "two columns named"),
    "a huge cell": (lambda: shopify(product("Mug", body=HUGE)), "row 2: a cell is longer than the limit"),
    "a huge JSON value": (lambda: json.dumps([shirt({}, body_html=HUGE)]), "longer than the limit"),
    "a huge XML value": (lambda: rss({"title": HUGE}), "longer than the limit"),
    "an endless XML tag": (lambda: f'<rss a="{HUGE * 2}"/>', "longer than the limit"),
    "an endless row": (lambda: GOOD + "," * 9_000_000, "row is longer than the limit"),
    "deep JSON": (lambda: "[" * 65 + "]" * 65, "nested deeper"),
    "very deep JSON": (lambda: "[" * 200_000, "nested deeper"),
    "deep XML": (lambda: "<rss>" + "<a>" * 100_000, "nested deeper"),
    "XML entities": (lambda: '<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss>&a;</rss>', "declares XML entities"),
    "a zip bomb": (
        lambda: zipped("xl/workbook.xml", *[bytes(10**6)] * (MAX_UNPACKED_BYTES // 10**6 + 1)),
        "past the limit for workbooks",
    ),
    "one long string in many cells": (workbook_of_one_string, "past the limit for workbooks"),
    "a sparse sheet": (lambda: workbook_with_a_far_cell("CV200000"), "past the limit for workbooks"),
    "a vast sheet": (lambda: workbook_with_a_far_cell("XFD1048576"), "past the limit for workbooks"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_its_cause_and_the_old_catalog_keeps_serving(shop, name):
    make, cause = BAD[name]
    revision = shop.publish(GOOD).revision
    message = shop.refusal(make())
    assert cause in message
    assert "products.csv" in message
    assert "\n" not in message
    assert shop.search("mug")["catalog_revision"] == revision


def test_a_file_past_the_size_limit_is_refused_unread(shop):
    path = shop.file(GOOD)
    with path.open("r+b") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "larger than the limit of 1,000 MB" in shop.refusal(path)
    path.unlink()


def test_a_missing_file_and_a_folder_are_named(shop):
    assert "does not exist" in shop.refusal(shop.folder / "absent.csv")
    assert "is a folder" in shop.refusal(shop.folder)


def test_a_currency_is_never_guessed(shop):
    assert "--currency" in shop.refusal(GOOD, currency=None)
    assert "not a currency code" in shop.refusal(GOOD, currency="USB")
    assert shop.publish(GOOD, currency=None, settings={"shop": {"currency": "sek"}}).currency == "SEK"


SOURCES = [GOOD, FEED, JSON, tsv(*JACKETS), woo(*SHOP), woo(*SHOP, translate=in_another_script)]
DAMAGE = st.tuples(st.floats(0, 1), st.integers(0, 12), st.text(',;"\n\\<>{}[]:-.09eé\x00', max_size=3))


@settings(max_examples=rounds(25, soak=600), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(SOURCES), st.lists(DAMAGE, min_size=1, max_size=3))
def test_a_damaged_file_is_published_or_refused_and_never_crashes(shop, text, damages):
    for share, length, inserted in damages:
        at = int(share * len(text))
        text = text[:at] + inserted + text[at + length :]
    try:
        outcome = shop.publish(text).products > 0
    except CounterhandError as error:
        outcome = "products.csv" in str(error)
    assert outcome
