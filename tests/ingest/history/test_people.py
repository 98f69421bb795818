"""Names and addresses in free text, `keep_comments`, and `forget`."""

import zipfile

import pytest

from counterhand.ingest.history.file import customer_key
from counterhand.ingest.orders.names_and_addresses import Contact, mask_addresses, mask_contact
from tests.driving import home_bytes
from tests.ingest.history.driving import ETSY_ITEMS, mugs
from tests.ingest.sources.shopify.order_exports import export

EVENTS = """\
order_id,time,type,message
1,2026-06-10 11:00:00,comment,"Leave the zebra with jane MADEUP, 12 Nowhere Lane, Denver 80202"
1,2026-06-10 12:00:00,note,Zebra signed for by J. Madeup at Rose Cottage
1,2026-06-10 13:00:00,cancelled,"Zebra is out of stock, says Jane"
1,2026-06-10 14:00:00,delivery_update,Okapi left the depot
2,2026-06-11 11:00:00,comment,Giraffe for the other buyer
"""


@pytest.fixture
def folder(books):
    books.file("shop/events.csv", EVENTS)
    books.file(
        "shop/orders.csv",
        "id,customer_id,status,created_at,total\n1,7,paid,2026-06-10 10:00:00,20\n"
        "2,8,paid,2026-06-11 10:00:00,5\n"
        "3,7,paid,2026-06-12 10:00:00,1\n",
    )
    customers = "id,name,email,address,city\n7,Jane Madeup,jane@example.com,Rose Cottage,Denver\n"
    customers += "8,Bo,bo@example.com,,\n"
    return books.file("shop/customers.csv", customers).parent


def messages(owner, order_id="1"):
    return [event["message"] for event in owner.call("get_order", order_id=order_id)["events"]]


def test_a_buyers_name_and_address_are_masked_and_never_stored(owner, folder):
    owner.imports(folder)
    assert messages(owner)[:3] == [
        "Leave the zebra with [name], [address]",
        "Zebra signed for by [name] at [address]",
        "Zebra is out of stock, says [name]",
    ]
    owner.imports(ETSY_ITEMS, "--add")
    assert owner.call("get_order", order_id="3001")["items"][1]["name"] == "Box for [name]"
    stored = home_bytes(owner.home).lower()
    assert not [word for word in (b"jane", b"madeup", b"nowhere", b"cottage", b"denver") if word in stored]


@pytest.mark.parametrize(
    "address",
    [
        *(
            "12 Nowhere Lane",
            "221b baker street, London NW1 6XE",
            "1600 N 5th Ave, Apt 4, Tulsa, OK 74103-1234",
        ),
        *("9 Mill Close", "PO Box 771", "Hauptstraße 12, 10115", "Berliner Allee 4", "Kerkstraat 7"),
        *(
            "12 rue de la Paix, 75002",
            "Calle Mayor 5",
            "Rua das Flores, 20",
            "Via Roma 3",
            "ул. Ленина, д. 5",
        ),
        *("K1A 0B1", "sw1a 1aa", "zip code 80202", "〒150-0001"),
    ],
)
def test_what_is_shaped_like_an_address_is_masked(address):
    assert mask_addresses(f"Send it to {address} please") == "Send it to [address] please"


@pytest.mark.parametrize(
    "text",
    [
        *("Order 10042 placed for 137.13", "2 parcels are on the way", "Sent via DHL 2 days ago"),
        *(
            "Size M8 3rd attempt",
            "Refund of 1200 USD sent",
            "Flat 5.00 shipping",
            "SKU B2B-750 is out of stock",
        ),
        *("3 mugs in place of 2", "Code SAVE20 rejected, ID 12345", "Paid $12 for Trail Mix"),
    ],
)
def test_what_only_has_numbers_and_words_stays(text):
    assert mask_addresses(text) == text


def test_a_name_is_masked_only_as_whole_words_except_where_a_script_has_no_spaces():
    assert mask_contact("Ann's flannel", Contact("Ann Lee")) == "[name]'s flannel"
    assert mask_contact("山田さんへ", Contact("山田 太郎")) == "[name]さんへ"


@pytest.mark.parametrize("is_turned_off_later", [False, True])
def test_without_comments_no_typed_text_is_kept_even_for_undo(
    owner, folder, monkeypatch, is_turned_off_later
):
    if is_turned_off_later:
        owner.imports(folder)
        owner.imports(export(mugs(9, "1")))
    monkeypatch.setenv("COUNTERHAND_ORDERS__KEEP_COMMENTS", "false")
    if is_turned_off_later:
        owner.does("import", "undo")
    else:
        owner.imports(folder)
    assert messages(owner) == ["Reason: out of stock", "Okapi left the depot"]
    assert b"zebra" not in home_bytes(owner.home).lower()


def test_forget_erases_one_person_everywhere_and_for_good(owner, folder):
    def is_erased():
        traces = (b"zebra", b"okapi", str(customer_key(owner.home).hash("7")).encode())
        with zipfile.ZipFile(backup) as archive:
            stored = home_bytes(owner.home) + archive.read("history/orders.sqlite")
        return not any(trace in stored.lower() for trace in traces)

    owner.imports(folder)
    (owner.home / "backups").mkdir()
    owner.does("backup", backup := owner.home / "backups" / "shop.backup")
    owner.imports(export(mugs(9, "1")))
    assert not is_erased()
    assert "buyer of 2 orders" in " ".join(owner.does("forget", "Jane@Example.com").split())
    assert is_erased()
    owner.does("import", "undo")
    assert (owner.sales()["total_sales"], owner.sales()["returning_orders"]) == ("26.00", 0)
    assert messages(owner, "2") == ["Giraffe for the other buyer"]
    owner.imports(folder)
    (folder / "customers.csv").unlink()
    owner.imports(folder, "--add", "--outlet", "again")
    assert is_erased()
    assert "check its spelling" in owner.does("forget", "nobody@example.com")


def test_a_name_is_masked_without_its_accents_too():
    assert mask_contact("Jose Muller called", Contact("José Müller")) == "[name] called"


def test_forget_says_when_a_lost_key_hides_the_orders(owner):
    owner.imports(export(mugs(1, "20")))
    (owner.home / "history/customer.key").unlink()
    owner.does("forget", "buyer1@example.com")
    assert ("customer.key has been lost" in owner.said, "spelling" in owner.said) == (True, False)
