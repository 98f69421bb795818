import os
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import httpx2
import pytest

from counterhand.core.errors import CounterhandError
from counterhand.owner.deploy.hosting_plan import domain_name
from counterhand.owner.verify.live_checks import check_live
from counterhand.settings.loading import Settings
from tests.database_servers import free_port
from tests.driving import run
from tests.https_servers import caddy, pebble
from tests.programs import program
from tests.web import Web

DOMAIN = "assistant.shop.example"


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("https://Assistant.Shop.example/mcp", DOMAIN),
        (f"{DOMAIN}.", DOMAIN),
        ("café.example", "xn--caf-dma.example"),
    ],
)
def test_a_domain_as_people_type_it(written, name):
    assert domain_name(written) == name


@pytest.mark.parametrize(
    "written",
    [
        "",
        "localhost",
        "192.0.2.1",
        "a.example:8443",
        "*.a.example",
        "a.example {\n}",
        "a.example/x",
        "a b.example",
    ],
)
def test_anything_else_is_refused(written):
    with pytest.raises(CounterhandError, match="not a domain name"):
        domain_name(written)


def test_systemd_accepts_the_unit_and_nothing_else_changes(tmp_path):
    home, out = tmp_path / "my 100% shop", tmp_path / "out"
    deploy = ["deploy", "--domain", DOMAIN, "--out", out, "--home", home]
    done = run(*deploy, "--services-domain", "services.shop.example")
    assert "fill in the [mail] section" in done.stdout
    assert list(tmp_path.iterdir()) == [out]
    assert "services.shop.example {" in (out / "Caddyfile").read_text()
    unit, analyze = out / "counterhand.service", program("systemd-analyze")
    checked = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0
    assert unit.name not in checked.stderr
    # Its scale ends at 100, and a unit with no hardening has 96.
    rated = subprocess.run(
        [analyze, "security", "--offline=true", "--threshold=20", unit], capture_output=True
    )
    assert rated.returncode == 0, rated.stdout
    assert f'--home "{tmp_path}/my 100%% shop"' in unit.read_text()
    assert "User=root" not in unit.read_text()
    subprocess.run(["sh", "-n", out / "install.sh"], check=True)
    assert "Pass --force" in run(*deploy).stderr
    assert run(*deploy, "--force").returncode == 0
    own = os.environ | {"COUNTERHAND_SHOP__URL": f"https://{DOMAIN}"}
    assert "not even the shop" in run(*deploy, env=own).stderr


def test_the_caddyfile_gets_a_certificate_and_the_live_checks_pass_through_it(builtin, tmp_path, monkeypatch):
    home, (port, http, https) = builtin.shop.home, (free_port() for _ in range(3))
    del builtin.settings["auth"]
    assert run("deploy", "--domain", DOMAIN, "--out", tmp_path / "out", "--port", port).returncode == 0
    lines = (tmp_path / "out" / "counterhand.service").read_text().splitlines()
    variables = dict(line.split("=", 2)[1:] for line in lines if line.startswith("Environment=COUNTERHAND"))
    (command,) = (line.split()[4:] for line in lines if line.startswith("ExecStart="))
    service = builtin.start(*command, **variables)
    resolve = socket.getaddrinfo

    def on_loopback(host, number, *others, **options):
        return resolve("127.0.0.1", https if number == 443 else number, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)

    def states():
        checks = check_live(f"https://{DOMAIN}", home, Settings(**builtin.settings))
        return {check.name: (check.state, check.detail) for check in checks}

    assert "does not answer" in states()["certificate"][1]
    with pebble(tmp_path, http, https) as (directory, root):
        options = (
            f"admin off\ndefault_bind 127.0.0.1\nhttp_port {http}\nhttps_port {https}\nocsp_stapling off"
        )
        # With its only issuer named, Caddy cannot fall back on a public authority.
        options += (
            f"\ncert_issuer acme {{\ndir {directory}\ntest_dir {directory}\ntrusted_roots pebble-ca.pem\n}}"
        )
        written = (tmp_path / "out" / "Caddyfile").read_text()
        with caddy(tmp_path, f"{{\n{options}\n}}\n{written}", ready="certificate obtained successfully"):
            builtin.replica(port, service)
            assert "no valid one" in states()["certificate"][1]
            trust = ssl.create_default_context(cafile=tmp_path / "pebble-ca.pem")
            (tmp_path / "root.pem").write_text(httpx2.get(root, verify=trust).text)
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
            found = states()
    assert {name: state for name, (state, _) in found.items()} == dict.fromkeys(
        ("certificate", "ready", "metadata", "search", "needs sign-in"), "pass"
    ), found
    assert found["search"][1] == "it finds 13 products"
    assert builtin.shop.ask("SELECT id FROM grants UNION SELECT id FROM shoppers") == []


@contextmanager
def caddy_without_tls(folder, port):
    """Yields the address of the written Caddyfile's proxy for `port`."""
    assert run("deploy", "--domain", DOMAIN, "--out", folder / "out", "--port", port).returncode == 0
    url = f"http://127.0.0.1:{free_port()}"
    written = (folder / "out" / "Caddyfile").read_text().replace(DOMAIN, url)
    with caddy(folder, f"{{\nadmin off\ndefault_bind 127.0.0.1\n}}\n{written}"):
        yield url


def test_a_call_waits_in_caddy_for_a_server_that_is_starting(tmp_path):
    body = b'{"query": "{env.HOME} {http.request.host}"}'
    with caddy_without_tls(tmp_path, port := free_port()) as url, ThreadPoolExecutor() as pool:
        call = pool.submit(httpx2.post, url, content=body, timeout=30)
        assert not wait([call], timeout=0.5).done
        with Web(port=port) as server:
            assert call.result().status_code == 404
            assert [asked.body for asked in server.asked] == [body]


def test_caddy_passes_on_a_body_of_any_size_whole(tmp_path, web):
    bodies = [b"x" * size for size in (0, 99_999, 100_000, 300_000)]
    with caddy_without_tls(tmp_path, web.server_port) as url, httpx2.Client() as client:
        for body in bodies:
            assert client.post(url, content=body).status_code == 404
    assert [asked.body for asked in web.asked] == bodies
