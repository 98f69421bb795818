"""`counterhand digest`."""

from pathlib import Path
from typing import Annotated

import typer

from counterhand.cli.options import Home, shop_home
from counterhand.core.periods import Period, utc_now


def digest(
    context: typer.Context,
    period: Annotated[
        Period, typer.Option(help="It is compared with the one before.", show_choices=False)
    ] = "last_week",
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as one page.")] = None,
    send: Annotated[bool, typer.Option("--send", help="Mail it to owner.email.")] = False,
    home: Home = None,
) -> None:
    """Tell how last week went and why, and what needs you."""
    import anyio

    from counterhand.cli.import_history import repair_orders_too
    from counterhand.owner.digest.content import make_digest
    from counterhand.owner.digest.rendering import MARK, as_html, as_text
    from counterhand.owner.digest.sending import send_now
    from counterhand.owner.pages.rendering import write_page
    from counterhand.settings.loading import load_settings

    home, now = shop_home(context, home), utc_now()
    settings = load_settings(home)
    repair_orders_too(home)
    made = anyio.run(make_digest, home, settings, period, now)
    if html:
        write_page(html, as_html(made), MARK, "a digest")
        print(f"Wrote {html}")
    if send:
        send_now(home, settings, made, period, now)
        print(f"Sent to {settings.owner.email}")
    if not (html or send):
        print(as_text(made), end="")
