"""Which other sites' scripts may read an answer."""

from mcp.server.auth.routes import AUTHORIZATION_PATH, REGISTRATION_PATH, REVOCATION_PATH, TOKEN_PATH
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from counterhand.serve.http.signin.screens import SIGNIN_PATH, SIGNOUT_PATH
from counterhand.serve.http.site import Site


def with_cors(app: ASGIApp, site: Site) -> ASGIApp:
    """Any site may call the metadata and a client's endpoints, which use no cookie (RFC 9700, 2.6).

    None may read the sign-in's pages. The rest is for the sites that the owner allows.
    """
    for_anyone = CORSMiddleware(
        app,
        allow_origins=["*"],
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["Retry-After"],
    )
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
        elif path.startswith("/.well-known/") or path in (TOKEN_PATH, REGISTRATION_PATH, REVOCATION_PATH):
            await for_anyone(scope, receive, send)
        else:
            await for_allowed(scope, receive, send)

    return by_path
