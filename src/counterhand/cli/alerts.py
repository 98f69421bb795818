"""`counterhand alerts`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from counterhand.cli.options import AsJson, Home, shop_home, stop_cleanly_on_sigterm
from counterhand.core.errors import CounterhandError
from counterhand.core.text import comma_list, counted

app = typer.Typer(
    help="Send, list or erase back-in-stock alerts.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def deliver(
    context: typer.Context,
    retry: Annotated[
        bool, typer.Option("--retry", help="Also try what is set aside or not yet due for a retry.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running: send after each import, and retry each minute.")
    ] = False,
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Send what is due. Run it after each import of products, and every few minutes for retries."""
    from counterhand.settings.loading import load_settings
    from counterhand.shoppers.alerts import delivery

    home = shop_home(context, home)
    if watch:
        from counterhand.owner.service.mail_loop import keep_delivering

        stop_cleanly_on_sigterm()
        keep_delivering(home, load_settings(home))
    done = delivery.deliver(home, load_settings(home), retry_now=retry)
    sent, set_aside = done.outcomes["sent"], done.outcomes["refused"]
    if as_json:
        print(
            json.dumps(
                {"sent": sent, "set_aside": set_aside, "queued": done.still_queued, "errors": done.reasons}
            )
        )
    else:
        print(
            f"Sent {counted(sent, 'message')}. Set aside: {set_aside:,}. Waiting for a retry: "
            f"{done.still_queued:,}."
        )
    if done.reasons:
        raise CounterhandError(
            f"Not all was sent: {comma_list(done.reasons, 3)}. See: counterhand alerts list"
        )


@app.command("list")
def list_demand(context: typer.Context, as_json: AsJson = False, home: Home = None) -> None:
    """Show how many shoppers wait for each variant, and what could not be sent."""
    from counterhand.cli.display import show_result
    from counterhand.settings.loading import load_settings
    from counterhand.shoppers.alerts.demand import read_demand
    from counterhand.shoppers.alerts.store import remove_expired_alerts

    home = shop_home(context, home)
    settings = load_settings(home)
    remove_expired_alerts(home, settings.alerts)
    demand, unsent = read_demand(home, settings)
    shown = {"variants": list(map(asdict, demand)), "unsent": list(map(asdict, unsent))}
    if as_json:
        print(json.dumps(shown, indent=2))
    elif demand or unsent:
        show_result({name: rows for name, rows in shown.items() if rows})
    else:
        print("No shopper is waiting for anything.")


@app.command()
def forget(
    context: typer.Context,
    shopper: Annotated[
        str, typer.Argument(help="An email address, a token's subject, or a name in the audit log.")
    ],
    home: Home = None,
) -> None:
    """Erase one shopper, with their alerts, messages and sign-ins, and unlink them from the audit log."""
    from counterhand.serve.gate.callers import LOCAL_ISSUER
    from counterhand.settings.loading import load_settings
    from counterhand.shoppers import accounts
    from counterhand.shoppers.database import ShopperDatabase

    home = shop_home(context, home)
    settings = load_settings(home)
    issuers = (LOCAL_ISSUER, settings.auth.issuer)
    erased, alerts = accounts.forget(ShopperDatabase(home, settings.alerts), shopper.strip(), issuers)
    if not erased:
        raise CounterhandError(
            "No shopper has that address, subject or name. With an outside provider, one who has no "
            "alerts is known only by subject."
        )
    print(f"Erased {counted(erased, 'shopper')} and {counted(alerts, 'alert')}.")
