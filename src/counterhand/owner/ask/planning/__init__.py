"""From a question to a query. Nothing here can call a tool or read a result."""
