"""Options that several commands share."""

import os
import re
import signal
import sys
import threading
from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from counterhand.core.errors import CounterhandError
from counterhand.core.text import quoted
from counterhand.settings.home import find_home

_UNITS = ("seconds", "minutes", "hours", "days", "weeks")

Home = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The shop's folder. Default: COUNTERHAND_HOME, else your data folder."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
AllowSql = Annotated[bool, typer.Option("--allow-sql", help="For orders: add the run_readonly_sql tool.")]
ModelName = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the setting model.name.")]


class ServerName(StrEnum):
    STOREFRONT = "storefront"
    SERVICES = "services"
    ORDERS = "orders"


def orders_flags(server: ServerName, **given: bool) -> list[str]:
    """Return the flags that are set. Raises if any is set for a server other than orders."""
    flags = [f"--{name.replace('_', '-')}" for name, is_set in given.items() if is_set]
    if flags and server is not ServerName.ORDERS:
        raise CounterhandError(f"{flags[0]} is for the orders server only.")
    return flags


def duration(text: str, option: str) -> timedelta:
    match = re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]+)?) *([a-z]+)", text.strip().lower())
    unit = next((name for name in _UNITS if match and name.startswith(match[2].removesuffix("s") or "s")), "")
    if (
        not match
        or not unit
        or match[2] == "ms"
        or timedelta(**{unit: float(match[1])}) < timedelta(seconds=1)
    ):
        raise CounterhandError(f"{option} takes a time such as 30s, 5m, 2h or 7d, not {quoted(text)}.")
    return timedelta(**{unit: float(match[1])})


def stop_cleanly_on_sigterm() -> None:
    """Make SIGTERM unwind the stack as Ctrl-C does, so that half-written files are removed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def stop_when_stdin_closes() -> None:
    """This is how `run` stops its parts."""

    def wait() -> None:
        while os.read(0, 1):
            pass
        # Sent to the process, since a signal to this thread would not wake a main thread that sleeps.
        if os.name == "posix":
            os.kill(os.getpid(), signal.SIGTERM)
        else:
            signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()


def given_home(context: typer.Context, home: Path | None) -> Path | None:
    """Return `--home`, which may be given before or after the command name."""
    given = home or context.find_root().params.get("home")
    return Path(given) if given else None


def shop_home(context: typer.Context, home: Path | None) -> Path:
    """Return the home, in today's formats."""
    from counterhand.cli.upgrading import upgrade_if_needed

    upgrade_if_needed(found := find_home(given_home(context, home)))
    return found
