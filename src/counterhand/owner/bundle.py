"""What the MCP Bundle runs: import the export that the user picked in their host, and serve it."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock
from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from pydantic import ValidationError

from counterhand.core.errors import CounterhandError
from counterhand.owner.sync.rounds import run_round
from counterhand.settings.loading import first_problem, load_settings
from counterhand.settings.shop import ShopSettings

# The manifest's variables, and the settings that they stand for.
_SETTINGS = {
    "PRODUCTS": "SOURCES__PRODUCTS",
    "SERVICES": "SOURCES__SERVICES",
    "SERVICE_COLUMNS": "SOURCES__SERVICE_COLUMNS",
    "PAGES": "SOURCES__PAGES",
    "CURRENCY": "SHOP__CURRENCY",
    "SHOP_URL": "SHOP__URL",
    "TIMEZONE": "SHOP__TIMEZONE",
}
_COMMANDS_NEED = "Any command or flag named here needs the full Counterhand, which this extension is not."
_NOT_ALLOWED = (
    "An orders export is chosen, but Claude's model runs in the cloud, so it is not read. To send your "
    'orders, revenue and profit there all the same, turn on "Send my orders to the cloud". To keep them on '
    "this computer, use `counterhand ask` with a local model."
)


def prepare(home: Path, variables: Mapping[str, str]) -> str:
    """Import what has changed, and return the name of the server to run. This sets the process's settings."""
    # A host leaves the placeholder of an empty field as it is.
    chosen = {
        name.removeprefix("BUNDLE_"): value.strip()
        for name, value in variables.items()
        if name.startswith("BUNDLE_") and not value.startswith("${")
    }
    settings = {setting: chosen.get(name, "") for name, setting in _SETTINGS.items()}
    # Embedding would keep the host waiting for longer than it allows.
    settings["CATALOG__SEARCH_BY_MEANING"] = "false"
    if columns := settings["SOURCES__SERVICE_COLUMNS"]:
        settings["SOURCES__SERVICE_COLUMNS"] = json.dumps(re.split(r", *(?=\w+ *=)", columns))
    if has_orders := bool(chosen.get("ORDERS")):
        if chosen.get("ALLOW_CLOUD") != "true":
            raise CounterhandError(_NOT_ALLOWED)
        settings["SOURCES__ORDERS"] = chosen["ORDERS"]
        settings["SOURCES__ORDER_PRODUCTS"] = settings.pop("SOURCES__PRODUCTS")
    elif not (chosen.get("PRODUCTS") or chosen.get("SERVICES")):
        raise CounterhandError("No export is chosen. Choose one of products, of services or of orders.")
    if settings["SHOP__URL"] and "://" not in settings["SHOP__URL"]:
        settings["SHOP__URL"] = f"https://{settings['SHOP__URL']}"
    try:
        ShopSettings(
            **{
                name.removeprefix("SHOP__").lower(): v
                for name, v in settings.items()
                if name.startswith("SHOP__")
            }
        )
    except ValidationError as error:
        raise CounterhandError(first_problem(error, "shop")) from None
    os.environ.update({f"COUNTERHAND_{name}": value for name, value in settings.items() if value})
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A host may start several copies at once.
    with FileLock(home / "bundle.lock", mode=0o600):
        steps = run_round(home, load_settings(home), force=True).steps
    if failed := [step.message for step in steps if step.state == "failed"]:
        raise CounterhandError(f"The export cannot be read. {failed[0]} {_COMMANDS_NEED}")
    return "orders" if has_orders else "storefront" if chosen.get("PRODUCTS") else "services"


def explaining_server(problem: str) -> MCPServer[None]:
    """A host hides why a server stopped, so this one starts in its place and lets the model say why."""
    advice = (
        f"Counterhand has no data yet. {problem} Tell the user, who can change this under Settings > "
        "Extensions > Counterhand."
    )
    server: MCPServer[None] = MCPServer("counterhand", instructions=advice, log_level=None)

    @server.tool(title="Why the shop is not connected", annotations=ToolAnnotations(read_only_hint=True))
    def why_not_connected() -> str:
        """Use it for any question about the user's business or its data. It says what to set up first."""
        return advice

    return server
