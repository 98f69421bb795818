"""`counterhand verify`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from counterhand.cli.options import AsJson, Home, shop_home
from counterhand.core.errors import CounterhandError
from counterhand.core.text import counted, quoted

if TYPE_CHECKING:
    from counterhand.owner.verify.evidence import CheckResult


def verify(
    context: typer.Context,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where the evidence goes. Default: verify/evidence.json in the home."
        ),
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Also check http.public_url from outside, and send a test mail.")
    ] = False,
    url: Annotated[str, typer.Option(metavar="ADDRESS", help="The same for this address.")] = "",
    mail_to: Annotated[
        str, typer.Option(metavar="EMAIL", help="Who gets the test mail. Default: mail.sender.")
    ] = "",
    as_json: AsJson = False,
    home: Home = None,
) -> None:
    """Start each server that has data, and check that it keeps to its boundaries."""
    from counterhand.owner.verify.evidence import evidence_path, save_evidence
    from counterhand.owner.verify.runner import verify_home
    from counterhand.settings.fields import is_mail_address
    from counterhand.settings.loading import load_settings

    home = shop_home(context, home)
    settings = load_settings(home)
    if mail_to and not is_mail_address(mail_to):
        raise CounterhandError(f"--mail-to takes an email address, not {quoted(mail_to)}.")
    url = _live_address(url or settings.http.public_url) if live or url else ""
    evidence = verify_home(home, settings, (lambda _: None) if as_json else _show, url, mail_to)
    if as_json:
        print(json.dumps(evidence.model_dump(mode="json"), indent=2))
    save_evidence(evidence, out := out or evidence_path(home))
    if failed := sum(check.state == "fail" for check in evidence.checks):
        raise CounterhandError(
            f"{counted(failed, 'check')} of {len(evidence.checks)} failed. The evidence: {out}"
        )
    if not as_json:
        print(f"None of {len(evidence.checks)} checks failed. The evidence: {out}")


def _live_address(written: str) -> str:
    from counterhand.settings.hosting import web_origin

    if not written:
        raise CounterhandError("http.public_url is not set, so pass the address: --url https://…")
    try:
        return web_origin(written if "://" in written else f"https://{written}")
    except ValueError as error:
        raise CounterhandError(f"--url cannot be {quoted(written)}: {error}.") from None


def _show(check: "CheckResult") -> None:
    state = check.state if check.state == "pass" else check.state.upper()
    print(f"{state}  {check.subject:<10}  {check.name:<18}  {check.detail}", flush=True)
