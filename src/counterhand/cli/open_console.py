"""`counterhand open`."""

import sys
import threading
from typing import Annotated

import typer

from counterhand.cli.options import Home, given_home, shop_home
from counterhand.settings.home import demo_home, find_home


def open_console(
    context: typer.Context,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="Default: any free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Open a made-up shop, in a home of its own.")] = False,
    home: Home = None,
) -> None:
    """Open the console in your browser: import your data, see your sales, and try your storefront."""
    import webbrowser

    from counterhand.owner.console.server import serve_console

    if demo:
        from counterhand.owner.demo.pictures import serving_pictures
        from counterhand.owner.demo.shop import build_demo

        given = given_home(context, home)
        print("Making the demo shop…", file=sys.stderr)
        home = find_home(given) if given else demo_home()
        build_demo(home, context.with_resource(serving_pictures()))

    def on_listening(address: str) -> None:
        print(address, flush=True)
        print("That address works once. Keep this window open, and press Ctrl-C to stop.", file=sys.stderr)
        if not no_browser:
            # Opening some browsers waits until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve_console(shop_home(context, home), port, on_listening)
