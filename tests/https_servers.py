"""Real Caddy and pebble, which is Let's Encrypt's test authority, on loopback."""

import json
import os
import subprocess
from contextlib import contextmanager

import trustme

from tests.database_servers import free_port
from tests.driving import wait_until
from tests.programs import ROOT, program


@contextmanager
def _running(folder, name, *arguments, ready, **variables):
    command = [program(name, ROOT / ".tools/https/usr/bin"), *map(str, arguments)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
    with (
        (log := folder / f"{name}.log").open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment, cwd=folder) as process,
    ):
        try:
            wait_until(lambda: ready in log.read_text() or process.poll() is not None, log)
            assert process.poll() is None, log.read_text()
            yield log
        finally:
            process.kill()


def caddy(folder, caddyfile, ready="serving initial configuration"):
    (folder / "Caddyfile").write_text(caddyfile)
    return _running(folder, "caddy", "run", "--config", "Caddyfile", ready=ready)


@contextmanager
def pebble(folder, http_port, https_port):
    """Yields the URLs of its directory and of its root. It finds every name at 127.0.0.1, and checks it."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "pebble-ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "pebble.pem")
    acme, management, dns, dns_management = (f"127.0.0.1:{free_port()}" for _ in range(4))
    config = {"listenAddress": acme, "managementListenAddress": management}
    config |= {
        "certificate": "pebble.pem",
        "privateKey": "pebble.pem",
        "httpPort": http_port,
        "tlsPort": https_port,
    }
    (folder / "pebble.json").write_text(json.dumps({"pebble": config}))
    only_dns = [
        "-http01=",
        "-https01=",
        "-tlsalpn01=",
        "-defaultIPv6=",
        "-dns01",
        dns,
        "-management",
        dns_management,
    ]
    promptly = {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
    with (
        _running(folder, "pebble-challtestsrv", *only_dns, ready="Starting management server"),
        _running(
            folder, "pebble", "-config", "pebble.json", "-dnsserver", dns, ready="ACME directory", **promptly
        ),
    ):
        yield f"https://{acme}/dir", f"https://{management}/roots/0"
