"""Explain: representatives, their concept questions, and the blind spots that follow."""
