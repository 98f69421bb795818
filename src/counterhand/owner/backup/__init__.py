"""`backup` and `restore`: what no import can rebuild, in one zip file."""
