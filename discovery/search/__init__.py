"""Find: which items to ask about, and what the verdicts say of the rest of the pool."""
