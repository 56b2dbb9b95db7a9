"""The researcher's side, and the Django project."""
