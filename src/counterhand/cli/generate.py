"""`counterhand generate`."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.options import stop_cleanly_on_sigterm
from counterhand.core.periods import as_utc
from counterhand.core.text import counted


def generate(
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same orders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the databases and the answers.")],
    orders: Annotated[int, typer.Option(metavar="N", help="How many, up to 1,000,000.")] = 500,
    incidents: Annotated[int, typer.Option(metavar="N", min=0, help="How many of them have a problem.")] = 12,
    demo: Annotated[
        bool, typer.Option("--demo", help="Write no customers, and mark the shop as a demo.")
    ] = False,
    as_of: Annotated[
        datetime | None,
        typer.Option(
            metavar="TIME", help="When the shop's story ends, in UTC. Default: the start of this hour."
        ),
    ] = None,
) -> None:
    """Write a made-up shop's database, with problem orders and their answers."""
    from counterhand.cli.display import progress_bars
    from counterhand.owner.demo.generate import UNEXPLAINED, GenerateOptions, this_hour
    from counterhand.owner.demo.generate import generate as write_shop

    stop_cleanly_on_sigterm()
    options = GenerateOptions(seed, as_utc(as_of) if as_of else this_hour(), orders, incidents, demo)
    with progress_bars() as progress:
        generated = write_shop(out.expanduser(), options, progress)
    shop, market = (shlex.quote(str(path)) for path in (generated.database, generated.market))
    print(
        f"Wrote {counted(orders, 'order')} to {generated.database}, "
        f"up to {options.as_of:%Y-%m-%d %H:%M} UTC.\n"
        f"{generated.answers} has the causes of {counted(incidents, 'problem order')}, "
        f"and {UNEXPLAINED} whose cause is unknown.\n"
        f"{generated.market} has the sales of its market stall. Next:\n"
        f"  counterhand import orders {shop} --currency USD\n"
        f"  counterhand import orders {market} --currency USD --add --outlet market"
    )
