"""The science, as seeded functions on arrays and small dataclasses. Knows nothing of Django."""
