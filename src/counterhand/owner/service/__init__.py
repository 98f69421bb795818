"""`run`: the servers, sync and mail as one service."""
