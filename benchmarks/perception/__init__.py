"""Speed and quality of the networks: embeddings, detection, heat maps and scene graphs."""
