from counterhand.cli.display import show_result


def test_a_reference_stays_whole_where_the_table_does_not_fit(capsys):
    rows = [{"sku": "a-" * 30 + "z", "name": "Long name " * 15, "price": "9.00", "match": "partial"}]
    show_result({"results": rows})
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == rows[0]["sku"]
    assert " ".join(" ".join(lines[1:]).split()).endswith("Long name 9.00 partial")
