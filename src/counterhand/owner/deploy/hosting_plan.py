"""What the hosting files say: domains, ports, the user, and the settings that going live needs."""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx2

from counterhand.core.errors import CounterhandError
from counterhand.core.text import quoted
from counterhand.owner.service.parts import public_servers
from counterhand.settings.loading import FILE_NAME, Settings

_SERVICE_USER = "counterhand"
_DOMAIN = re.compile(r"(?=.{4,253}$)((?!-)[a-z0-9-]{1,63}(?<!-)\.)+[a-z][a-z0-9-]{0,61}[a-z0-9]")


@dataclass(frozen=True)
class HostingPlan:
    domain: str
    home: Path
    python: Path
    user: str
    # True if the home is root's, and is handed to a user that the installer makes.
    makes_user: bool
    port: int
    # The port behind each domain.
    ports: dict[str, int]
    variables: dict[str, str]
    # What the owner has to do before the service can start.
    missing: list[str]

    @property
    def command(self) -> str:
        """How the owner runs Counterhand in this home."""
        as_user = ["sudo", "-u", self.user] * self.makes_user
        return shlex.join([*as_user, str(self.python), "-m", "counterhand", "--home", str(self.home)])


def domain_name(written: str) -> str:
    """Accept it as it is copied from a browser, and in any script."""
    text = re.sub(r"(?i)^https?://|/(mcp/?)?$", "", written.strip()).removesuffix(".")
    try:
        name = httpx2.URL(scheme="https", host=text).raw_host.decode("ascii").lower()
    except (httpx2.InvalidURL, UnicodeError):
        name = ""
    if not _DOMAIN.fullmatch(name):
        raise CounterhandError(f"{quoted(written)} is not a domain name, such as assistant.shop.example.")
    return name


def plan_hosting(home: Path, settings: Settings, domain: str, services_domain: str, port: int) -> HostingPlan:
    python = Path(sys.executable)
    for path in (home, python):
        if re.search(r"""["'\\$]""", str(path)) or not str(path).isprintable():
            raise CounterhandError(
                f"{path} has a quote, a backslash or a dollar sign, which systemd misreads."
            )
    services_domain = services_domain or (
        settings.http.services_url and domain_name(settings.http.services_url)
    )
    shop_domain = httpx2.URL(settings.shop.url).raw_host.decode("ascii")
    if services_domain == domain or shop_domain in (domain, services_domain or domain):
        raise CounterhandError(
            f"Each server needs a name that nothing else uses, not even the shop. Try assistant.{domain}"
        )
    auth, can_send = settings.auth, settings.can_send
    is_builtin = auth.builtin or (not auth.issuer and (can_send or not settings.http.public_browsing))
    urls = {
        "public_url": f"https://{domain}",
        "services_url": services_domain and f"https://{services_domain}",
    }
    variables = {f"COUNTERHAND_HTTP__{key.upper()}": url for key, url in urls.items() if url}
    variables["COUNTERHAND_HTTP__TRUSTED_PROXIES"] = "127.0.0.1"
    if settings.http.tls_key:
        # Caddy ends TLS.
        variables |= {"COUNTERHAND_HTTP__TLS_KEY": "", "COUNTERHAND_HTTP__TLS_CERTIFICATE": ""}
    if is_builtin:
        variables["COUNTERHAND_AUTH__BUILTIN"] = "true"
    live = settings.model_copy(
        update={
            "http": settings.http.model_copy(update=urls),
            "auth": auth.model_copy(update={"builtin": is_builtin}),
        }
    )
    ports = {
        (server == "services" and services_domain) or domain: own_port
        for own_port, server in enumerate(public_servers(home, live), port)
    }
    user, missing = _owner_of(home), []
    if not home.is_dir():
        missing.append(f"There is no shop in {home} yet. Import or restore one, and run `deploy` again.")
    if is_builtin and not can_send:
        missing.append(f"Shoppers sign in by email, so fill in the [mail] section of {home / FILE_NAME}.")
    if given := sorted(
        set(filter(re.compile("COUNTERHAND_.*__|PGPASSWORD|MYSQL_PWD").match, os.environ)) - set(variables)
    ):
        missing.append(
            f"The service does not see your shell's variables. Put {', '.join(given)} in the settings, where "
            "`backup` and `verify` find them too."
        )
    return HostingPlan(domain, home, python, user or _SERVICE_USER, not user, port, ports, variables, missing)


def _owner_of(home: Path) -> str:
    """Blank for root, whom the service must not run as."""
    if sys.platform == "win32":
        return ""
    import pwd

    number = home.stat().st_uid if home.exists() else os.getuid()
    return pwd.getpwuid(number).pw_name if number else ""
