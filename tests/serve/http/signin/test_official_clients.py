"""The whole way, with nothing stood in for: both official clients, Chromium, SMTP, Caddy and two replicas."""

import json
import queue
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from tests.database_servers import free_port
from tests.https_servers import caddy
from tests.programs import node
from tests.serve.http.signin.driving import code_in, publish_orders
from tests.shoppers.driving import CREATE, JACKET, YES

BALANCER = """{{
    admin off
    auto_https off
}}
http://127.0.0.1:{} {{
    bind 127.0.0.1
    # As in the Caddyfile that `deploy` writes, so that no answer is cut off.
    vars body {{http.request.body}}
    reverse_proxy 127.0.0.1:{} 127.0.0.1:{} {{
        lb_policy round_robin
        transport http {{
            keepalive off
        }}
    }}
}}
"""


@pytest.fixture
def replicas(alerts, builtin, postgres, tmp_path):
    """Yields the address of a balancer that alternates between two, and a function that restarts both."""
    alerts.use_postgres(postgres)
    publish_orders(builtin)
    front, *ports = (free_port() for _ in range(3))
    builtin.settings["http"]["public_url"] = url = f"http://127.0.0.1:{front}"
    running = []

    def restart():
        for process in running:
            process.kill()
            process.join()
        running[:] = [builtin.start("serve", "storefront", "--http", f"127.0.0.1:{port}") for port in ports]
        for port, process in zip(ports, running, strict=True):
            builtin.replica(port, process)

    with caddy(tmp_path, BALANCER.format(front, *ports)):
        restart()
        builtin.replica(front, None)
        yield url, restart


def sign_in_on_a_phone(browser, mail, address, email, name):
    """Return where the browser ends."""
    with browser.new_context(java_script_enabled=False, viewport={"width": 360, "height": 640}) as context:
        (page := context.new_page()).goto(address)
        page.get_by_label("Email address").fill(email)
        page.get_by_role("button", name="Send me a code").click()
        expect(page.get_by_role("heading")).to_have_text("Check your email")
        page.reload()
        page.get_by_label("Code").fill(code_in(mail.received[-1]))
        page.get_by_role("button", name="Continue").click()
        expect(page.locator("body")).to_contain_text(f"{name}, at 127.0.0.1, asks to")
        allow = page.get_by_role("button", name="Allow")
        assert allow.bounding_box()["width"] < 360
        allow.click()
        page.wait_for_url("**/*code=*")
        return page.url


def test_each_registers_signs_in_sets_an_alert_and_lists_its_own_orders(
    alerts, replicas, browser, connect, web
):
    (url, restart), opened = replicas, queue.Queue()

    async def open_url(address):
        opened.put(address)

    async def agree(context, params):
        return YES

    def python_client():
        signing_in = httpx2.AsyncClient(auth=BrowserAuth("Python", open_url=open_url), timeout=60)
        transport = streamable_http_client(f"{url}/mcp", http_client=connect.entered(signing_in))
        return connect(transport, elicitation_callback=agree)

    command = [node(), Path(__file__).with_name("assistant.mjs"), f"{url}/mcp", f"{web.url}/callback"]
    web.answer = lambda _: "Signed in"
    with (
        ThreadPoolExecutor(1) as pool,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        ) as script,
    ):
        connecting = pool.submit(python_client)
        connecting.add_done_callback(lambda _: opened.put(None))
        address = opened.get(timeout=60) or connecting.result()
        sign_in_on_a_phone(browser, alerts.mail, address, "Ann@example.com", "Python")
        python = connecting.result(60).call
        ended = sign_in_on_a_phone(
            browser, alerts.mail, script.stdout.readline(), "bob@example.com", "TypeScript"
        )
        print(ended, file=script.stdin)

        def typescript(tool, **arguments):
            print(json.dumps({"name": tool, "arguments": arguments}), file=script.stdin)
            return json.loads(script.stdout.readline())

        made = [call(CREATE, **JACKET) for call in (python, typescript)]
        assert [(alert["status"], alert["created"]) for alert in made] == [("active", True)] * 2
        restart()
        # Their access tokens end, as after an hour, so each has to refresh.
        alerts.ask("DELETE FROM signing_keys RETURNING 1")
        for call, alert, own in zip((python, typescript), made, (["3", "1"], ["2"]), strict=True):
            assert [order["id"] for order in call("list_my_orders")["orders"]] == own
            assert [each["alert_id"] for each in call("list_my_alerts")["alerts"]] == [alert["alert_id"]]
    alerts.stock(medium=5)
    alerts.deliver()
    assert alerts.mail.recipients == ["ann@example.com", "bob@example.com"] * 2
