"""A client of Shopify's Admin GraphQL API: its tokens, the cost of queries, paging, and its errors."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import clean_line, shorten
from counterhand.ingest.fetch.client import TransientError, WebClient, WebResponse
from counterhand.ingest.fetch.json_pages import json_of
from counterhand.ingest.fetch.shop_api import Page
from counterhand.ingest.formats.json_records import JsonObject, objects_in
from counterhand.ingest.sources.shopify.admin_queries import API_VERSION
from counterhand.settings.live_shops import ShopifySettings

# No query may cost more, so one whose cost is not yet known is taken to cost this.
_MAX_COST = 1000
_RETRY_CODES = {"THROTTLED", "INTERNAL_SERVER_ERROR"}
# Shopify withholds these from some apps, and gives the rest of the record.
_OPTIONAL_FIELDS = (
    "email",
    "phone",
    "customer",
    "shippingAddress",
    "billingAddress",
    "countryCodeV2",
    "unitCost",
)
_ADVICE = {
    402: "is frozen until Shopify's bill is paid",
    403: "does not let the app in. Check that it is installed",
    404: "is no shop. Check its address under Settings > Domains",
    423: "is locked by Shopify",
}
_TOKEN_ADVICE = {
    "app_not_installed": "Install the app on this shop.",
    "shop_not_permitted": "The app and the shop must belong to the same organization.",
}
_PROTECTED_DATA = (
    "The app may not read orders, which are protected customer data. In the app's settings in the Dev "
    "Dashboard, turn on access to that, with the email field if your plan has it."
)


class _TooCostlyError(CounterhandError):
    pass


class AdminClient:
    def __init__(self, settings: ShopifySettings, web: WebClient) -> None:
        self._settings, self._web = settings, web
        self._url = httpx2.URL(f"{settings.shop}/admin/api/{API_VERSION}/graphql.json")
        self._token = settings.token.get_secret_value()
        self._costs: dict[str, float] = {}
        self._sizes: dict[str, int] = {}
        # The points that were left, how many return each second, and when that was said.
        self._bucket = float(_MAX_COST), 1.0, 0.0
        # The optional fields that Shopify has refused.
        self.withheld: set[str] = set()

    def ask(self, query: str, variables: Mapping[str, object]) -> JsonObject:
        answer: JsonObject = {}
        errors: list[JsonObject] = []

        def check(response: WebResponse) -> None:
            nonlocal answer, errors
            found = json_of(self._url, response) if response.status == 200 else None
            answer = found if isinstance(found, dict) else {}
            has_cost = self._note_cost(query, answer)
            errors = [error for error in objects_in(answer.get("errors")) if not self._is_optional(error)]
            if errors and (codes := set(map(_code, errors))) <= _RETRY_CODES:
                is_paced = has_cost and codes == {"THROTTLED"}
                raise TransientError(f"answered {min(codes)}", self._seconds_for(query) if is_paced else None)

        self._web.pause(self._seconds_for(query))
        self._post({"query": query, "variables": variables}, check)
        if errors or not isinstance(answer.get("data"), dict):
            raise self._refusal(errors)
        return dict(answer["data"])

    def ask_within_cost(
        self, query: str, size: int, variables: Mapping[str, object], ids: Sequence[str] = ()
    ) -> JsonObject:
        """Ask for the first `size` records or `ids`, or for as many as Shopify allows in one query."""
        while True:
            size = self._sizes.setdefault(query, size)
            try:
                return self.ask(query, {**variables, **({"ids": ids[:size]} if ids else {"first": size})})
            except _TooCostlyError:
                if size == 1:
                    raise
                self._sizes[query] = size // 2
                self._costs.pop(query, None)

    def pages(
        self, query: str, path: Sequence[str], size: int, after: str = "", /, **variables: object
    ) -> Iterator[Page]:
        """Yield the pages of the connection at `path`."""
        while True:
            found: Any = self.ask_within_cost(query, size, {"after": after or None, **variables})
            for key in path:
                found = found.get(key) if isinstance(found, dict) else None
            if not isinstance(found, dict) or not isinstance(found.get("nodes"), list):
                raise CounterhandError(
                    f"{self._url.host} gave no list of {path[-1]}. Was it deleted meanwhile?"
                )
            if (cursor := next_cursor(found)) and cursor == after:
                raise CounterhandError(f"{self._url.host} gives the same page of {path[-1]} again.")
            yield Page(objects_in(found["nodes"]), cursor or after)
            if not (after := cursor):
                return

    def complete(self, owner: JsonObject, field: str, query: str, **variables: object) -> list[JsonObject]:
        """Read the rest of a record's nested list, put the whole in the connection's place, and return it."""
        connection = owner.get(field) or {}
        records = objects_in(connection.get("nodes"))
        if after := next_cursor(connection):
            for page in self.pages(query, ("node", field), 100, after, id=owner["id"], **variables):
                records += page.records
        owner[field] = records
        return records

    def nodes(self, query: str, ids: Sequence[str], size: int, **variables: object) -> Iterator[JsonObject]:
        """Yield the records that have these IDs. One that was deleted is not among them."""
        while ids:
            data = self.ask_within_cost(query, size, variables, ids)
            if not isinstance(data.get("nodes"), list):
                raise self._refusal([])
            yield from filter(None, objects_in(data["nodes"]))
            ids = ids[self._sizes[query] :]

    def _post(self, body: JsonObject, check: Callable[[WebResponse], None]) -> WebResponse:
        is_fresh = not self._token
        self._token = self._token or self._new_token()
        response = self._web.call(
            self._url, {"X-Shopify-Access-Token": self._token}, json=body, pause=0, check=check
        )
        if response.status == 401 and not is_fresh and self._settings.client_secret:
            # A token lasts a day, and less if the app is released again.
            self._token = ""
            return self._post(body, check)
        if response.status == 401:
            host = self._url.host
            raise CounterhandError(Notice("credentials_refused", "link_again", host=host, platform="shopify"))
        if response.status != 200:
            raise CounterhandError(
                f"{self._url.host} {_ADVICE.get(response.status, f'answered {response.status}')}."
            )
        return response

    def _new_token(self) -> str:
        form = {
            "grant_type": "client_credentials",
            "client_id": self._settings.client_id.get_secret_value(),
            "client_secret": self._settings.client_secret.get_secret_value(),
        }
        response = self._web.call(
            self._url.copy_with(path="/admin/oauth/access_token"), {}, form=form, pause=0
        )
        if response.status in (402, 404, 423):
            raise CounterhandError(f"{self._url.host} {_ADVICE[response.status]}.")
        answer = json_of(self._url, response) if response.status == 200 else None
        token = answer.get("access_token") if isinstance(answer, dict) else None
        if not isinstance(token, str) or not re.fullmatch("[!-~]+", token):
            known = (advice for code, advice in _TOKEN_ADVICE.items() if code.encode() in response.body)
            advice = next(known, "Copy both again from the app's Settings in the Dev Dashboard.")
            raise CounterhandError(f"{self._url.host} does not accept the client ID and secret. {advice}")
        return token

    def _seconds_for(self, query: str) -> float:
        """Shopify holds back a query's whole possible cost. Return how long until that much has returned."""
        available, rate, said_at = self._bucket
        seconds = (self._costs.get(query, _MAX_COST) - available) / rate - (time.monotonic() - said_at)
        return seconds + 0.1 if seconds > 0 else 0

    def _note_cost(self, query: str, answer: JsonObject) -> bool:
        try:
            cost = answer["extensions"]["cost"]
            status = cost["throttlestatus"]
            rate = max(float(status["restorerate"]), 1)
            self._bucket = float(status["currentlyavailable"]), rate, time.monotonic()
            self._costs[query] = float(cost["requestedquerycost"])
        except (KeyError, TypeError, ValueError):
            return False
        return True

    def _is_optional(self, error: JsonObject) -> bool:
        path = error.get("path")
        if (
            _code(error) != "ACCESS_DENIED"
            or not isinstance(path, list)
            or not path
            or path[-1] not in _OPTIONAL_FIELDS
        ):
            return False
        self.withheld.add(path[-1])
        return True

    def _refusal(self, errors: Sequence[JsonObject]) -> CounterhandError:
        if not errors:
            return CounterhandError(f"{self._url.host} gave JSON, but not as Shopify's API does.")
        message = str(errors[0].get("message"))
        if _code(errors[0]) == "MAX_COST_EXCEEDED":
            return _TooCostlyError(f"{self._url.host} finds a query for a single record too costly.")
        if "not approved to access" in message:
            return CounterhandError(_PROTECTED_DATA)
        for secret in filter(None, (self._token, self._settings.client_secret.get_secret_value())):
            message = message.replace(secret, "…")
        remedy = "check_link" if _code(errors[0]) == "ACCESS_DENIED" else ""
        text = shorten(clean_line(message[:1000]), 200)
        return CounterhandError(
            Notice("query_refused", remedy, host=self._url.host, text=text, platform="shopify")
        )


def next_cursor(connection: JsonObject) -> str:
    """Return the cursor of the next page, or a blank after the last page."""
    info = connection.get("pageinfo") or {}
    return str(info.get("endcursor")) if info.get("hasnextpage") else ""


def _code(error: JsonObject) -> str:
    return str(next(iter(objects_in(error.get("extensions"))), {}).get("code"))
