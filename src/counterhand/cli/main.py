"""The `counterhand` command."""

import io
import logging
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from counterhand import __version__
from counterhand.cli import (
    alerts,
    ask,
    backup,
    bundle,
    call,
    connect,
    demo,
    deploy,
    digest,
    evaluate,
    forget,
    generate,
    imports,
    init,
    link,
    mapping,
    open_console,
    report,
    rotate_keys,
    run,
    serve,
    sync,
    verify,
)
from counterhand.cli.options import Home, stop_when_stdin_closes
from counterhand.core.errors import explain
from counterhand.core.notices import worded


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            # Typer passes on pydantic's wording.
            error.message = error.message.removeprefix("Value error, ")
            raise


app = typer.Typer(
    cls=_Commands,
    help="Let AI assistants work with a small business's data without being trusted with it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("open")(open_console.open_console)
app.command()(demo.demo)
app.command()(init.init)
app.add_typer(imports.app, name="import")
app.command()(link.link)
app.command()(link.unlink)
app.command()(sync.sync)
app.command()(connect.connect)
app.command()(ask.ask)
app.command()(call.call)
app.command()(serve.serve)
app.command()(run.run)
app.command()(deploy.deploy)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(forget.forget)
app.command()(rotate_keys.rotate_keys)
app.add_typer(alerts.app, name="alerts")
app.command()(digest.digest)
app.command()(report.report)
app.command()(verify.verify)
app.command()(generate.generate)
app.command("eval")(evaluate.evaluate)
app.command()(mapping.mapping)
app.command(hidden=True)(bundle.bundle)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"counterhand {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    home: Home = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Declares the options that may stand before a command."""
    if supervised:
        stop_when_stdin_closes()


def main() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="counterhand")
    except Exception as error:
        if os.environ.get("COUNTERHAND_DEBUG"):
            raise
        sys.exit(f"Error: {worded(explain(error), 'terminal')}")
