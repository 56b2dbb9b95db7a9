"""Find: oracle questions, chosen from the verdicts so far."""
