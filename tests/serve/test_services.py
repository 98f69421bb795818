import pytest

from counterhand.serve.services import create_server
from counterhand.settings.loading import Settings


@pytest.fixture
def services(connect, demo_home):
    return connect(create_server(demo_home, Settings()))


def ids(services, query, **arguments):
    return [match["id"] for match in services.call("search_services", query=query, **arguments)["matches"]]


def test_there_are_two_tools_and_those_of_the_pages(services):
    assert list(services.tools()) == [
        "search_services",
        "get_service",
        "search_store_pages",
        "get_store_page",
    ]
    assert "catalog_revision" in services.client.instructions


def test_search_is_literal_and_ordered_by_id(services):
    assert ids(services, "REPAIR") == ["boot-resoling", "jacket-repair"]
    assert ids(services, "footwear repa") == ["boot-resoling"]
    assert ids(services, "repairs") == ids(services, "repiar") == ids(services, "repair tents") == []


@pytest.mark.parametrize("query", ["waxing", "subcontractor", "fuel"])
def test_retired_offers_internal_notes_and_exclusions_are_not_searched(services, query):
    assert ids(services, query) == []


def test_a_cut_list_says_so(services):
    found = services.call("search_services", query="in")
    assert len(found["matches"]) == 3
    assert found["matched_count"] == 5
    assert found["truncated"] is True


def test_a_service_has_only_its_public_fields(services):
    result = services.call("get_service", service_id="jacket-repair")
    assert (result["business"], result["catalog_revision"]) == ("NorthPeak", "2026-winter-1")
    assert list(result["service"]) == ["id", "name", "summary", "inputs", "exclusions"]
    assert "Leather jackets" in result["service"]["exclusions"]


def test_a_retired_id_looks_like_an_unknown_one(services):
    assert services.error("get_service", service_id="ski-waxing") == services.error(
        "get_service", service_id="x"
    )


@pytest.mark.parametrize("limit", ["2", 0, 6, True, 2.5])
def test_the_limit_is_strict(services, limit):
    assert (
        services.error("search_services", query="boot", limit=limit)
        == "`limit` must be a whole number from 1 to 5."
    )


@pytest.mark.parametrize("query", [" a ", "x" * 81])
def test_a_short_or_long_query_is_refused(services, query):
    assert "text of 2 to 80 characters" in services.error("search_services", query=query)


@pytest.mark.parametrize("service_id", ["../etc", "Boot-Fitting", "a" * 49])
def test_a_malformed_id_is_refused(services, service_id):
    assert "`service_id` must be text" in services.error("get_service", service_id=service_id)
