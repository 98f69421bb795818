"""Any table of products or orders, whose columns the owner names."""
