"""Reads the files that users bring into typed values, with no database.

Bytes become rows (`rows`), rows a table whose columns have roles (`tables`, `columns`), and its
rows are joined to the items (`index`). Classes stay as each file spells them until `classes` makes
one list. Every mistake in a file is an InputError that names the file, the row or field, and the
cause. Where a file has two readings, the error names the one of `options` that settles it.
"""
