import json

import pytest

from counterhand.core.errors import CounterhandError
from counterhand.ingest.pipeline.services import import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.serve.services import create_server
from counterhand.settings.loading import Settings
from tests.driving import snapshot_bytes


def offer(service_id, **fields):
    lists = {"tags": ["web"], "inputs": ["A brief"], "exclusions": ["Hosting"]}
    return {"id": service_id, "name": "Site audit", "summary": "A review.", **lists, "active": True, **fields}


def publish(shop, *offers, **fields):
    document = {"business": "Kelvane", "revision": "r1", "services": offers, **fields}
    return import_services(shop.home, Source(shop.file(json.dumps(document), "services.json")))


def test_internal_fields_and_retired_offers_are_not_stored(shop):
    retired = offer("secret-old", name="Secret", active=False)
    report = publish(
        shop, offer("audit", margin="secret", ID="secret", Notes={"a": "secret"}), retired, owner="secret"
    )
    assert (report.published, report.hidden, report.internal_fields) == (1, 1, ["margin", "notes"])
    assert b"Site audit" in snapshot_bytes(shop.home)
    assert b"secret" not in snapshot_bytes(shop.home).lower()


@pytest.mark.parametrize("active", ["true", 1, "yes", None])
def test_only_a_literal_true_is_active(shop, active):
    report = publish(shop, offer("audit"), offer("other", active=active))
    assert report.published == 1
    assert report.notes.render()[0].startswith('Service 2: hidden, because "active" is neither')


@pytest.mark.parametrize(
    ("offers", "fields", "cause"),
    [
        ([offer("a"), offer("a", active=False)], {}, 'duplicate service IDs: "a"'),
        ([offer("Not An ID")], {}, 'in service 1, the ID "Not An ID" must be'),
        ([offer("a", summary=None)], {}, 'in service 1, "summary" must be text'),
        ([offer("a", inputs=[{"cost": 1}])], {}, '"inputs" must be text'),
        ([offer("a", active=False)], {}, 'none has "active": true'),
        ([], {}, "the list is empty"),
        (["a"], {}, "service 1 is not an object"),
        ([offer("a")], {"revision": ""}, '"revision" must be text'),
        ([], {"services": None}, "not a services file"),
        ([offer("a"), offer("a\u200b")], {}, "duplicate service IDs"),
    ],
)
def test_a_bad_file_is_refused_and_the_old_offers_keep_serving(shop, connect, offers, fields, cause):
    publish(shop, offer("audit"))
    with pytest.raises(CounterhandError, match=cause):
        publish(shop, *offers, **{"revision": "r2", **fields})
    services = connect(create_server(shop.home, Settings()))
    assert services.call("get_service", service_id="audit")["catalog_revision"] == "r1"


def test_a_capitalised_key_is_not_mistaken_for_an_internal_field(shop):
    written = {key.title(): value for key, value in offer("audit").items()}
    assert publish(shop, written).internal_fields == []
    assert b"Hosting" in snapshot_bytes(shop.home)


def test_terms_stay_internal_until_the_file_lists_them(shop, connect):
    terms = {
        "price": 1234.5,
        "duration": "77 min",
        "booking_url": "https://canary.example",
        "category": "Canary",
    }
    services = connect(create_server(shop.home, Settings()))
    report = publish(shop, offer("audit", **terms), publish_later=["price"])
    assert '"publish": ["category", "price", "duration", "booking_url"]' in report.notes.render()[0]
    assert not any(each in snapshot_bytes(shop.home).lower() for each in (b"canary", b"1234.5"))
    assert list(services.call("search_services", query="audit")["matches"][0]) == ["id", "name", "summary"]

    document = {"business": "K", "revision": "r2", "publish": ["Price", "duration"], "currency": "eur"}
    path = shop.file(json.dumps(document | {"services": [offer("audit", **terms)]}), "services.json")
    import_services(shop.home, Source(path))
    service = services.call("get_service", service_id="audit")["service"]
    assert (service["price"]["amount"], service["price"]["currency"], service["duration_minutes"]) == (
        "1234.50",
        "EUR",
        77,
    )
    assert b"canary" not in snapshot_bytes(shop.home).lower()
    path.write_text(json.dumps(document | {"publish": ["margin"], "services": [offer("audit")]}))
    with pytest.raises(CounterhandError, match='and not "margin"'):
        import_services(shop.home, Source(path))
