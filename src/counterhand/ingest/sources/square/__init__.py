"""Square's item library and item sales."""
