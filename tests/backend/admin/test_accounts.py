from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from backend.accounts.access import api_token_holder, new_sign_in_path, researcher
from backend.accounts.models import ApiToken
from tests.backend.admin.helpers import signed_in, url, words

ACCOUNT, PASSWORD = "/admin/account/", "/admin/account/password/"
NEW = {"new_password1": "a long enough phrase", "new_password2": "a long enough phrase"}


def signs_in(username, password):
    form = {"username": username, "password": password}
    return Client().post(reverse("admin:login"), form).status_code == 302


def test_an_added_researcher_signs_in_by_link_and_sets_a_password(administrator):
    link = administrator.post(reverse("admin:auth_user_add"), {"username": "cy"}).context["link"]
    newcomer = Client()
    assert newcomer.get(link).url == PASSWORD
    newcomer.post(PASSWORD, NEW)
    assert signs_in("cy", NEW["new_password1"])
    assert newcomer.get(reverse("admin:auth_user_changelist")).status_code == 403


def test_a_password_is_changed_only_with_the_old_one_or_a_fresh_link(ada):
    ada.set_password("the forgotten one")
    ada.save()
    signed_in(ada).post(PASSWORD, NEW)
    assert signs_in("ada", "the forgotten one")

    by_link = Client()
    by_link.get(new_sign_in_path(ada))
    by_link.post(PASSWORD, NEW)
    assert signs_in("ada", NEW["new_password1"])
    assert "Old password" in words(by_link.get(PASSWORD))


def test_a_token_is_shown_once_and_works_until_revoked(client, ada, bob):
    token = client.post(ACCOUNT, {"name": "notebook"}).context["token"]
    assert api_token_holder(token) == ada
    assert "notebook" in client.get(ACCOUNT).text
    assert token not in client.get(ACCOUNT).text
    assert "notebook" not in signed_in(bob).get(ACCOUNT).text
    client.post(reverse("admin:revoke_token", args=[ApiToken.objects.get().pk]))
    assert api_token_holder(token) is None


def test_someone_who_is_shut_out_loses_their_session_and_tokens(administrator, client, ada):
    token = client.post(ACCOUNT, {"name": "notebook"}).context["token"]
    administrator.post(url(ada), {"username": "ada"})
    assert client.get(ACCOUNT).status_code == 302
    assert api_token_holder(token) is None


def test_an_administrator_cannot_demote_themselves(administrator):
    me = researcher()
    administrator.post(url(me), {"username": "renamed"})
    assert User.objects.filter(username="renamed", is_superuser=True, is_active=True).exists()


def test_signing_out_ends_the_session(client):
    assert "Sign in" in words(client.post(reverse("admin:logout"), follow=True))
    assert client.get(ACCOUNT).status_code == 302
