"""All state as one file, which either kind of database and storage can read."""
