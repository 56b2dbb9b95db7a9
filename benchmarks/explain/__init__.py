"""The Scalpel-HS experiment rebuilt, and the partitioning methods side by side."""
