"""Where each part of the site is mounted."""

from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from backend.accounts.views import sign_in

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("sign-in/<str:token>/", sign_in, name="sign-in"),
    path("api/v1/", include("backend.api.urls")),
    path("admin/", admin.site.urls),
]
