"""From a question to a checked request. Nothing here is given any of the shop's data."""
