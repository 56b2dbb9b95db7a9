"""Reads the files that users bring into typed values, with no database.

Every mistake in a file is an InputError that names the file, the row or field, and the cause.
"""
