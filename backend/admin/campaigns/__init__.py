"""Launching a campaign, watching it, and reading its results."""
