"""Apart from the site's addresses, so that printing a link need not load every page."""

from django.urls import path

from backend.accounts.views import sign_in

urlpatterns = [path("sign-in/<str:token>/", sign_in, name="sign-in")]
