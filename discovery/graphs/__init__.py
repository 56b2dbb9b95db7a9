"""Scene graphs without neural networks: their words, their relations, and what to show of them."""
