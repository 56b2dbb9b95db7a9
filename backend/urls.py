"""Where each part of the site is mounted."""

from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from backend.accounts.views import sign_in
from backend.jobs import health

urlpatterns = [
    path("p/", include("annotation.pages.urls")),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("sign-in/<str:token>/", sign_in, name="sign-in"),
    path("health/", health.web),
    path("health/workers/", health.workers),
    path("api/v1/", include("backend.api.urls")),
    path("", include("backend.recruitment.urls")),
    path("admin/", admin.site.urls),
]
