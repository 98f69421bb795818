"""Wix Stores' products."""
