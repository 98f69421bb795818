"""Field types for the records of Shopify's GraphQL API."""

from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, model_validator

from counterhand.ingest.formats.json_records import JsonRecord, Text

T = TypeVar("T")


def nodes_of(connection: Any) -> list[Any]:
    """The items of a connection in either of its forms, or of a plain list."""
    if isinstance(connection, dict):
        edges = [edge.get("node") for edge in nodes_of(connection.get("edges")) if isinstance(edge, dict)]
        return nodes_of(connection.get("nodes")) or edges
    return connection if isinstance(connection, list) else []


Nodes = Annotated[list[T], BeforeValidator(nodes_of)]


class GraphqlRecord(JsonRecord):
    """JSON is read with its keys in lower case, so `online_store_url` finds `onlineStoreUrl`."""

    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", ""), populate_by_name=True)


class Money(GraphqlRecord):
    """From a bare amount, an amount with its currency, or a set that has one in the shop's own currency."""

    amount: Text = ""
    currency_code: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _in_any_form(cls, value: Any) -> Any:
        return value.get("shopmoney", value) if isinstance(value, dict) else {"amount": value}
