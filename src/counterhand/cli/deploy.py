"""`counterhand deploy`."""

from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.options import Home, shop_home
from counterhand.core.text import comma_list


def deploy(
    context: typer.Context,
    domain: Annotated[
        str, typer.Option(metavar="NAME", help="Where shoppers reach it, such as assistant.shop.example.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    services_domain: Annotated[
        str, typer.Option(metavar="NAME", help="A second name, to host the services server too.")
    ] = "",
    port: Annotated[
        int, typer.Option(metavar="N", min=1024, max=65534, help="The port behind Caddy.")
    ] = 8000,
    force: Annotated[bool, typer.Option("--force", help="Replace files in DIR that differ.")] = False,
    home: Home = None,
) -> None:
    """Write a systemd unit, a Caddyfile, a container recipe and the steps that are left. Only DIR changes."""
    from counterhand.owner.deploy.hosting_plan import domain_name, plan_hosting
    from counterhand.owner.deploy.writing import STEPS_FILE, write_hosting_files
    from counterhand.settings.loading import load_settings

    home, out = shop_home(context, home), out.expanduser().absolute()
    second = services_domain and domain_name(services_domain)
    plan = plan_hosting(home, load_settings(home), domain_name(domain), second, port)
    names = write_hosting_files(plan, out, overwrite=force)
    print(f"Wrote {comma_list(names)} in {out}\n")
    print((out / STEPS_FILE).read_text("utf-8").partition("\n## ")[0].removeprefix("# ").rstrip())
