import gc
import json
import os
from collections import Counter
from contextlib import ExitStack
from copy import deepcopy
from functools import cache

import pytest
import trustme
from anyio.from_thread import start_blocking_portal
from hypothesis import settings
from jsonschema import Draft202012Validator
from playwright.sync_api import sync_playwright
from pydantic import TypeAdapter

from counterhand.owner import mcp_client
from counterhand.owner.demo.shop import build_demo
from tests import database_servers
from tests.driving import MEANING, WARM_COMMAND, Caller, Shop, rounds
from tests.orders_shop import Books
from tests.programs import program, shared_folder
from tests.serve.http.driving import Hosting, StandInIssuer
from tests.shoppers.driving import AlertShop, MailServer
from tests.warm_start import fork_server, warm_parameters
from tests.web import Web

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=rounds(50, soak=1000)
)
settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    """End with what was skipped. Each reason says how to get what the tests need."""
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", ())
    )
    if reasons:
        terminalreporter.section("Skipped. Do as each line says, and run `make test` again")
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:>4} skipped: {reason}")


@pytest.fixture(autouse=True)
def _short_garbage_collections():
    """Every import of products collects garbage, and would walk all that earlier tests have loaded."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _each_schema_checked_once():
    """Every new client checks that a tool's schema is valid, which takes longer than most calls."""
    check = Draft202012Validator.check_schema
    remembered = cache(lambda text: check(json.loads(text)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Draft202012Validator, "check_schema", lambda schema: remembered(json.dumps(schema)))
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_schema_made_once():
    """Every new server makes the schemas of its tools' results, which is half of its start."""
    make, made = TypeAdapter.json_schema, {}

    def remembered(adapter, **options):
        if (key := (adapter._type, *options.items())) not in made:
            made[key] = make(adapter, **options)
        return deepcopy(made[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TypeAdapter, "json_schema", remembered)
        yield


@pytest.fixture(scope="session")
def unused_authority(tmp_path_factory):
    path = tmp_path_factory.mktemp("authority") / "certificate.pem"
    trustme.CA().cert_pem.write_to_path(path)
    return path


@pytest.fixture(scope="session", autouse=True)
def _warm_commands():
    with fork_server() as command, pytest.MonkeyPatch.context() as patch:
        patch.setenv(MEANING, "false")
        WARM_COMMAND[:] = command
        patch.setattr(mcp_client, "StdioServerParameters", warm_parameters(command))
        yield


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path, unused_authority):
    """Keep the developer's own shop and settings out of reach."""
    for name in [
        name for name in os.environ if name.startswith(("COUNTERHAND_", "STOREFRONT_", "SHOP_DB_PATH"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("COUNTERHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COUNTERHAND_SYNC__SETTLE_SECONDS", "0")
    # Embedding takes seconds for each shop, so only the tests of meaning turn it on.
    monkeypatch.setenv(MEANING, "false")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("COUNTERHAND_AUTH__DOCUMENT_TO_VERIFY", "")
    # No test calls a public host, and every new HTTP client would load all the public authorities.
    monkeypatch.setenv("SSL_CERT_FILE", str(unused_authority))


@pytest.fixture
def connect():
    """Connects a real MCP client to a server or transport, for the length of the test."""
    with start_blocking_portal() as portal, ExitStack() as stack:

        def caller(server, **options):
            return Caller(portal, stack, server, **options)

        caller.entered = lambda manager: stack.enter_context(portal.wrap_async_context_manager(manager))
        yield caller


@pytest.fixture
def shop(tmp_path, connect):
    return Shop(tmp_path, connect)


@pytest.fixture
def books(tmp_path, connect):
    return Books(tmp_path, connect)


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


@pytest.fixture
def alerts(shop, connect, mail, monkeypatch):
    return AlertShop(shop, connect, mail, monkeypatch)


@pytest.fixture(params=["sqlite", "postgres"])
def either(request, alerts):
    """The shop with its alerts in each of the two databases."""
    if request.param == "postgres":
        alerts.use_postgres(request.getfixturevalue("postgres"))
    return alerts


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def issuer():
    with StandInIssuer() as server:
        yield server


@pytest.fixture
def hosting(alerts, issuer):
    with ExitStack() as stack:
        yield Hosting(alerts, issuer, stack)


@pytest.fixture
def builtin(hosting):
    """Hosting with the built-in sign-in."""
    hosting.settings["auth"] = {"builtin": True}
    return hosting


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium-headless-shell")
    # Nothing leaves this machine, though the OpenID provider's login page asks for a web font.
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=flags) as launched,
    ):
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


@pytest.fixture(scope="session")
def postgres():
    with database_servers.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with database_servers.mariadb() as server:
        yield server


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    build_demo(home)
    return home


@pytest.fixture(scope="session")
def real_exports():
    """Other people's exports, which cannot be part of this repository."""
    return shared_folder("REAL_EXPORTS", "data", "expected.json")
