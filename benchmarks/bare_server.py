"""The least server that the SDK allows: on stdio, or on the loopback port that is given."""

import sys

from mcp.server import MCPServer

server: MCPServer[None] = MCPServer("bare", log_level=None)


@server.tool()
async def nothing() -> str:
    return ""


if __name__ == "__main__":
    if sys.argv[1:]:
        import uvicorn

        options = {
            "log_config": None,
            "access_log": False,
            "server_header": False,
            "ws": "none",
            "proxy_headers": False,
        }
        uvicorn.run(server.streamable_http_app(), host="127.0.0.1", port=int(sys.argv[1]), **options)
    else:
        server.run()
