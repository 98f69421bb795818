"""Which other sites' scripts may read an answer."""

from mcp.server.auth.routes import AUTHORIZATION_PATH
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from counterhand.serve.http.signin.screens import SIGNIN_PATH, SIGNOUT_PATH
from counterhand.serve.http.site import Site


def with_cors(app: ASGIApp, site: Site) -> ASGIApp:
    """Any may read the metadata, none the sign-in's pages (RFC 9700, 2.6), and the owner's the rest."""
    for_anyone = CORSMiddleware(app, allow_origins=["*"], allow_headers=["*"])
    for_allowed = CORSMiddleware(
        app,
        allow_origins=site.origins,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=["Mcp-Session-Id", "WWW-Authenticate"],
    )

    async def by_path(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if path in (AUTHORIZATION_PATH, SIGNIN_PATH, SIGNOUT_PATH):
            await app(scope, receive, send)
        else:
            await (for_anyone if path.startswith("/.well-known/") else for_allowed)(scope, receive, send)

    return by_path
