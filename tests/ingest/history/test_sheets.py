"""A sheet with no order IDs is known by its days."""

from tests.ingest.history.driving import WITH_IDS, WITHOUT_IDS, sheet

CANDLE, SOAP = "2026-06-10,Candle,7", "2026-06-10,Soap,5"


def rows(*each):
    return sheet(*each, has_ids=False)


def add(owner, *arguments, columns=WITHOUT_IDS):
    owner.imports(*arguments, "--add", columns=columns)
    return owner.sales()["orders"], owner.sales()["net_sales"]


def test_the_files_of_one_command_add_up_and_each_can_come_again(owner):
    stalls = rows(CANDLE, CANDLE, CANDLE), rows(CANDLE, CANDLE, SOAP)
    assert add(owner, *stalls) == add(owner, stalls[1]) == add(owner, *stalls) == (6, "40.00")
    assert len(owner.totals()) == 6
    assert add(owner, rows(CANDLE, CANDLE, SOAP, SOAP)) == (7, "45.00")


def test_a_later_version_replaces_its_days_until_it_is_removed(owner):
    add(owner, rows("2026-06-09,Vase,100", "2026-06-10,Candel,7", "2026-06-11,Soap,5"))
    assert add(owner, rows(CANDLE, "2026-06-11,Soap,5", "2026-06-12,Soap,5")) == (4, "117.00")
    assert add(owner, rows(CANDLE, "2026-06-11,Soap,5", "2026-06-12,Soap,6")) == (4, "118.00")
    owner.does("import", "remove", 2)
    assert owner.sales()["net_sales"] == "118.00"
    owner.does("import", "remove", 3)
    assert owner.sales()["net_sales"] == "112.00"


def test_the_same_file_with_another_column_picked_counts_once(owner):
    content = "Date,Item,Price,Qty\n2026-06-10,Candle,7,2\n2026-06-11,Soap,5,3\n"
    add(owner, content)
    assert add(owner, content, columns=[*WITHOUT_IDS, "quantity=Qty"]) == (2, "29.00")


def test_any_other_overlap_is_refused_with_both_ways_forward(owner):
    add(owner, rows(CANDLE, CANDLE, SOAP))
    for other in (rows("2026-06-10,Candle,9", "2026-06-10,Soap,6"), rows(SOAP, "2026-06-11,Soap,5")):
        refusal = owner.is_refused(other, "--add", columns=WITHOUT_IDS)
        assert ("--outlet NAME" in refusal, "import remove 1" in refusal) == (True, True)
    assert add(owner, rows("2026-06-11,Candle,7")) == (4, "26.00")
    assert add(owner, rows(CANDLE, CANDLE, SOAP), "--outlet", "sunday") == (7, "45.00")


def test_the_rows_that_a_later_version_drops_are_named(owner):
    add(owner, rows(CANDLE, SOAP, "2026-06-10,Vase,30"))
    add(owner, rows(CANDLE, SOAP, "2026-06-10,Jam,4"))
    assert ('"vase" on 2026-06-10' in owner.said, "--outlet NAME" in owner.said) == (True, True)


def test_a_file_that_was_read_without_its_ids_is_not_added_again_with_them(owner):
    add(owner, content := sheet(f"1,{CANDLE}"))
    assert "import remove 1" in owner.is_refused(content, "--add", columns=WITH_IDS)
