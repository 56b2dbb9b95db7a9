"""Uploading datasets, and checking what was understood of them."""
