"""`counterhand link` and `unlink`."""

import json
import sys
from typing import Annotated

import typer

from counterhand.cli.options import AsJson, Home, shop_home
from counterhand.core.errors import CounterhandError
from counterhand.core.shop_platform import ShopPlatform
from counterhand.core.text import and_list, comma_list


def link(
    context: typer.Context,
    platform: Annotated[ShopPlatform, typer.Argument(case_sensitive=False, help="Where your shop runs.")],
    address: Annotated[
        str | None,
        typer.Argument(help="Such as my-shop.myshopify.com, or https://shop.example for WooCommerce."),
    ] = None,
    new_credentials: Annotated[
        bool, typer.Option("--new-credentials", help="Ask for them, though some are stored.")
    ] = False,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Try a live shop's read-only credentials, say what is missing, and write the settings for sync."""
    from counterhand.cli.display import print_wrapped
    from counterhand.ingest.pipeline.live.credentials import secret_fields, with_address, with_credentials
    from counterhand.ingest.pipeline.live.linking import link_shop
    from counterhand.settings.loading import FILE_NAME, load_settings

    home = shop_home(context, home)
    section = load_settings(home).live_shop(platform)
    address = address or section.address or _asked("The shop's address")
    is_same_shop = with_address(section, platform, address).address == section.address
    is_given = any(secret_fields(section).values())
    # Stored secrets are another shop's, if the address has changed, and must not be sent to this one.
    is_stored = is_same_shop and any(secret_fields(with_credentials(home, platform, section)).values())
    if is_given and new_credentials:
        raise CounterhandError(
            f"Credentials are set in the environment or in {FILE_NAME}. Change them there."
        )
    secrets = {} if (is_given or is_stored) and not new_credentials else _asked_secrets(platform)
    report = link_shop(home, platform, address, secrets)
    if as_json:
        print(
            json.dumps(
                {"name": report.shop_name, "readable": report.readable, "warnings": report.warnings}, indent=2
            )
        )
        return
    lines = [f"Linked {report.shop_name}. Its {and_list(report.readable)} can be read."]
    if report.changed_settings:
        lines.append(f"Set {comma_list(report.changed_settings, 20)} in {home / FILE_NAME}")
    if report.credentials_file:
        lines.append(f"The secrets are in {report.credentials_file}, which only you can read.")
    elif is_given:
        lines.append("The secrets were not copied, so sync needs the same variables or settings.")
    print_wrapped(
        [*lines, *(f"Warning: {each}" for each in report.warnings), "Next: counterhand sync --every 5m"]
    )


def unlink(
    context: typer.Context,
    platform: Annotated[ShopPlatform, typer.Argument(case_sensitive=False, help="Where your shop runs.")],
    home: Home = None,
) -> None:
    """Stop reading a live shop, and remove its credentials. What was imported stays."""
    from counterhand.ingest.pipeline.live.linking import unlink_shop

    unlink_shop(shop_home(context, home), platform)
    print(
        "Unlinked. Its products and orders stay as they are. You can now delete its app or key in your shop."
    )


def _asked_secrets(platform: ShopPlatform) -> dict[str, str]:
    from counterhand.ingest.pipeline.platforms import LINKABLE

    _, linking = LINKABLE[platform]
    steps = (f"  {number}. {step}" for number, step in enumerate(linking.steps, 1))
    print("Make credentials that can only read your shop:", *steps, sep="\n", file=sys.stderr)
    key, secret = linking.secrets.values()
    return linking.credentials(_asked(key, is_secret=True), lambda: _asked(secret, is_secret=True))


def _asked(question: str, *, is_secret: bool = False) -> str:
    """Secrets are never flags, which other users can see and shells remember. They may be piped in."""
    if sys.stdin.isatty():
        hidden = " (not shown as you paste it)" if is_secret else ""
        return str(typer.prompt(f"{question}{hidden}", hide_input=is_secret, err=True)).strip()
    if not (answer := sys.stdin.readline().strip()):
        raise CounterhandError(f"{question}: no answer came. Run this in a terminal, or set the variables.")
    return answer
