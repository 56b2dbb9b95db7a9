"""Results as pages, charts and files."""
