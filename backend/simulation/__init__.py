"""Simulated participants, and the demo."""
