"""Etsy's listings, sold orders and sold items."""
