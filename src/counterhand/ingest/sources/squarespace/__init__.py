"""Squarespace's products."""
