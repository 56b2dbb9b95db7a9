"""The researcher's pages: Django's admin, restyled."""
