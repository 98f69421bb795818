"""`deploy`: the files that host a shop on a server."""
