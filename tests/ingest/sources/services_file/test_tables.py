"""Price lists: Fresha's export, and sheets of the owner's own."""

import csv
import io
import shlex
from decimal import Decimal

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.services import import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.serve.services import create_server
from counterhand.settings.loading import Settings
from tests.driving import run, snapshot_bytes
from tests.exports import to_csv

COLUMNS = {"name": "Service", "price": "Price", "duration": "Time"}


@pytest.fixture
def publish(shop, connect):
    services = connect(create_server(shop.home, Settings(limits={"calls_per_minute": 0})))

    def listed(content, columns=COLUMNS, **options):
        path = shop.file(to_csv(content) if isinstance(content, list) else content, "list.csv")
        listed.report = import_services(shop.home, Source(path, columns=columns, currency="USD", **options))
        listed.warnings = " ".join(listed.report.notes.render())
        return {each["id"]: each for each in services.call("search_services")["matches"]}

    return listed


def one(publish, price="5", time="", header="Time"):
    rows = [["Service", "Price", header, "Notes"], ["Cut", price, time, "x"], ["Other", "12.50", "", "x"]]
    return publish(rows, COLUMNS | {"duration": header})["cut"]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("65", {"amount": "65.00"}),
        ("$1,200", {"amount": "1200.00"}),
        ("Free", {"amount": "0.00"}),
        ("from 180", {"amount": "180.00", "is_from": True}),
        ("ab 35,50 €", {"amount": "35.50", "is_from": True, "currency": "EUR"}),
        ("80+", {"amount": "80.00", "is_from": True}),
        ("250-350", {"amount": "250.00", "up_to": "350.00"}),
        ("from £20 to £30", {"amount": "20.00", "up_to": "30.00", "currency": "GBP"}),
        ("up to 90", {"up_to": "90.00"}),
        ("$40/hr", {"amount": "40.00", "per": "hour"}),
        ("from 15 per person", {"amount": "15.00", "is_from": True, "per": "person"}),
        ("30 / 45 min", {"amount": "30.00", "per": "45 min"}),
        *(
            (words, {"currency": None})
            for words in ("POA", "40/55", "40 short, 55 long", "10-Dec", "-5", "50% off")
        ),
    ],
)
def test_a_price_is_kept_as_what_it_means(publish, text, meaning):
    plain = {"amount": None, "up_to": None, "is_from": False, "per": None, "currency": "USD", "text": text}
    assert one(publish, text)["price"] == plain | meaning


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        *(("45", 45), ("60 min", 60), ("2.5 h", 150), ("1h 45m", 105), ("1 hr 30 mins", 90), ("1h30", 90)),
        *(("1,5 Std.", 90), ("1:30", 90), ("2", None), ("45-60 min", None), ("2 days", None)),
    ],
)
def test_a_duration_is_read_or_left_out_with_a_warning(publish, text, minutes):
    assert one(publish, time=text).get("duration_minutes") == minutes
    assert ("without its duration" in publish.warnings) == (minutes is None)


def test_a_header_may_say_that_durations_are_hours(publish):
    assert one(publish, time="1.5", header="Time (hours)")["duration_minutes"] == 90


@pytest.mark.parametrize("named", [{"visible": "Online booking"}, {}])
def test_only_named_columns_and_a_clear_yes_are_published(publish, shop, named):
    rows = [["Our prices"], [], ["Service", "Cost", "Price", "Time", "Online booking"], ["HAIR"]]
    rows += [["Cut", "CANARY", "30", "30", "Yes"]]
    rows += [[f"CANARY {n}", "CANARY", "9", "30", flag] for n, flag in enumerate(("no", "", "maybe"))]
    assert list(publish(rows, COLUMNS | named)) == ["cut"]
    assert publish.report.hidden == 3
    assert b"canary" not in snapshot_bytes(shop.home).lower()
    assert len(publish(rows, COLUMNS | {"visible": ""})) == 4


def test_ids_stay_when_the_sheet_is_sorted_repriced_or_grows(publish):
    rows = [
        ["Massage", "50", "30 min"],
        ["Massage", "80", "60 min"],
        ["Стрижка", "9", ""],
        ["Très " * 20, "9", ""],
    ]
    header = list(COLUMNS.values())
    first = publish([header, *rows])
    later = publish([header, ["New", "1", ""], *([name, "99", time] for name, _, time in reversed(rows))])
    assert (len(first), set(later) - set(first), len(later)) == (4, {"new"}, 5)
    assert first["massage-60-min"]["price"]["amount"] == "80.00"
    with pytest.raises(CounterhandError, match="two services have the ID"):
        publish([header, *rows], COLUMNS | {"id": "Service"})


def test_an_unknown_table_gets_a_command_that_reads_it(shop):
    sheet = shop.file("Service;Category;Price;Duration;Cost\nCut;Hair;from 30;1h;9\nDye;Hair;POA;2h;9\n")
    command = shlex.split(run("import", "services", sheet).stderr.partition(": counterhand ")[2])
    done = run(*command, "--currency", "EUR").stdout
    assert "Published 2 services" in done
    assert "Left out as internal: Cost" in done
    assert "from 30 EUR" in run("call", "services", "search_services").stdout


@pytest.mark.parametrize("is_translated", [False, True])
def test_freshas_export(publish, shop, real_exports, is_translated):
    header, *rows = csv.reader(io.StringIO((real_exports / "services" / "fresha.csv").read_text("utf-8-sig")))
    header = [f"Colonna {letter}" for letter in "ABCDEFGHIJKLMNO"] if is_translated else header
    for row in rows[:-1]:
        row[7] = row[8] = row[12] = "CANARY"
    listed = publish([header, *rows], {})
    assert (len(listed), sum(Decimal(each["price"]["amount"]) for each in listed.values())) == (33, 1900)
    assert sum(each["price"]["is_from"] for each in listed.values()) == 3
    assert (listed["6077836"]["name"], listed["6077836"]["duration_minutes"]) == (
        "Pulizia del viso con Ultrasuoni",
        75,
    )
    assert b"canary" not in snapshot_bytes(shop.home).lower()
    retyped = [[row[0].replace(" - ", " – "), *row[1:13], f"{row[13]}.0", *row[14:]] for row in rows[:-1]]
    prices = {name: each["price"] for name, each in listed.items()}
    assert {name: each["price"] for name, each in publish([header, *retyped], {}).items()} == prices
    rows[0][9] = "Disabled"
    assert set(listed) - set(publish([header, *reversed(rows)], {})) == {"17147871"}


def test_dollars_in_a_shop_that_sells_in_pounds_are_no_amount(shop):
    path = shop.file("Service,Price\nCut,$40\nWash,10\n", "list.csv")
    report = import_services(
        shop.home, Source(path, columns={"name": "Service", "price": "Price"}, currency="GBP")
    )
    assert "Row 2: its price is published as words only" in report.notes.render()[0]
