"""The record of orders: a list of imports from named outlets, from which the snapshot is derived."""
