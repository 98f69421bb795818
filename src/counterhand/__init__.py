"""Narrow MCP servers over a small business's data."""

__version__ = "0.2.0"
