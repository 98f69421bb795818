"""Shoppers' own recent orders. This small snapshot is all that the storefront knows of orders."""
