"""The figures and dimensions of orders, each defined once, and the SQL that they become."""
