"""From a request to its answer: calls to the orders server, and templates."""
