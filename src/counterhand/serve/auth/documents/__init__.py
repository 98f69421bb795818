"""Fetching a JSON document from an address that a stranger chose: a UCP profile, or a client's metadata."""
