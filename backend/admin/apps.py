"""Puts our site in the place of Django's, so that `admin.site` is ours everywhere."""

from django.contrib.admin.apps import SimpleAdminConfig


class SiteConfig(SimpleAdminConfig):
    default_site = "backend.admin.site.Site"
