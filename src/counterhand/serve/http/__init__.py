"""The public servers over HTTP: MCP behind OAuth, signing in, and the pages that shoppers see."""
