"""The hidden command that the MCP Bundle starts."""

import os

import typer

from counterhand.cli.options import ServerName
from counterhand.cli.serve import serve
from counterhand.core.errors import explain
from counterhand.settings.home import bundle_home


def bundle(context: typer.Context) -> None:
    """Import the export that the bundle's settings name, and serve it on stdio."""
    from counterhand.owner.bundle import explaining_server, prepare

    try:
        server = prepare(bundle_home(), os.environ)
    except Exception as error:
        explaining_server(explain(error)).run()
    else:
        serve(context, ServerName(server), home=bundle_home())
