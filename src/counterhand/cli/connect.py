"""`counterhand connect`."""

import json
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.options import Home, ServerName, orders_flags, shop_home
from counterhand.core.errors import CounterhandError

_CLOUD_NOTICE = (
    "{host}'s model runs in the cloud. With --allow-cloud, all that it looks up is sent to the company that "
    "runs it: your orders, revenue and profit, and customers' comments. Contact details are masked, "
    "but a comment can still name other people. `counterhand ask` with a local model sends nothing."
)
_DEMO_ONLY_NOTICE = (
    "{host}'s model runs in the cloud, so this server has --demo-only: it refuses your real orders, now and "
    "after any later import. `counterhand ask` answers from them with a local model. "
    "To send them to the cloud "
    "all the same, pass --allow-cloud."
)


class HostName(StrEnum):
    CLAUDE_DESKTOP = "claude-desktop"
    CLAUDE_CODE = "claude-code"
    CURSOR = "cursor"
    VSCODE = "vscode"


def connect(
    context: typer.Context,
    host: Annotated[HostName, typer.Argument(help="The assistant's app.", case_sensitive=False)],
    server: Annotated[ServerName, typer.Argument(help="The server for it to start.")],
    write: Annotated[
        bool, typer.Option("--write", help="Merge it into the host's file, and keep a backup.")
    ] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="That file. Default: the user's own for this host.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="The entry's name. Default: counterhand-SERVER.")
    ] = None,
    allow_cloud: Annotated[
        bool, typer.Option("--allow-cloud", help="For orders: let a cloud model read your real ones.")
    ] = False,
    home: Home = None,
) -> None:
    """Print the configuration that makes a host start a server, or write it."""
    from counterhand.owner.connect.config_file import entry_for, merge
    from counterhand.owner.connect.hosts import HOSTS
    from counterhand.owner.mcp_client import serve_command

    orders_flags(server, allow_cloud=allow_cloud)
    home, chosen, name = shop_home(context, home), HOSTS[host], name or f"counterhand-{server}"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name):
        raise CounterhandError("--name takes up to 40 letters, digits, hyphens and underscores.")
    file = (config or chosen.file()).expanduser().absolute()
    is_demo_only = server is ServerName.ORDERS and not allow_cloud
    command = serve_command(server, home, *["--demo-only"] * is_demo_only)
    entry = entry_for(chosen, host.value, command, with_shopper=server is ServerName.STOREFRONT)
    if server is ServerName.ORDERS:
        _print_notice((_DEMO_ONLY_NOTICE if is_demo_only else _CLOUD_NOTICE).format(host=chosen.title))
    if allow_cloud and sys.stdin.isatty():
        typer.confirm("Send your orders to the cloud?", abort=True, err=True)
    _warn_if_empty(server, home)
    if not write:
        print(json.dumps({chosen.section: {name: entry}}, indent=2))
        _print_notice(f"This belongs in {file}. --write puts it there.")
        return
    merged = merge(chosen, file, name, entry)
    print(f"Wrote {name} into {file}." if merged.is_changed else f"{file} has {name} already.")
    if merged.replaced_command:
        print(f"It replaces the one that ran: {merged.replaced_command}\nTo have both, give each a --name.")
    if merged.backup:
        print(f"The file as it was: {merged.backup}")
    print(chosen.next_step)


def _warn_if_empty(server: str, home: Path) -> None:
    from counterhand.owner.verify.expected import SERVERS
    from counterhand.snapshots.manifest import is_published

    if not is_published(home, kind := SERVERS[server].kind):
        _print_notice(f"Warning: {home} has no {kind.name} snapshot yet. Run: {kind.command} --home {home}")


def _print_notice(message: str) -> None:
    """Print to stderr, so that stdout holds only the configuration."""
    print(message, file=sys.stderr)
