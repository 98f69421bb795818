"""Store pages, such as a size guide or a returns policy, and searching them."""
