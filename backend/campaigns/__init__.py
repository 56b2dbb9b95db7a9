"""A campaign's life: launch, Find, Explain."""
