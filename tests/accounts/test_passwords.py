import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from roadqa.accounts.passwords import reset_link
from tests.fixtures.people import PASSWORD, api_as, signed_in

NEW = "open-graded-friction-9"
TWICE = {"password1": NEW, "password2": NEW}


def signs_in(email, password):
    return Client().post("/accounts/login/", {"login": email, "password": password}, follow=True)


def use(link):
    client = Client()
    form_path = client.get(link, follow=True).request["PATH_INFO"]
    return client.post(form_path, TWICE, follow=True)


def test_guessing_is_stopped_after_five_attempts(manager):
    for _ in range(5):
        assert "is wrong" in signs_in(manager.email, "guess").text
    assert "Too many failed attempts" in signs_in(manager.email, PASSWORD).text


def test_a_disabled_account_is_told_so(manager):
    manager.is_active = False
    manager.save()
    page = signs_in(manager.email, PASSWORD)
    assert "is disabled" in page.text
    assert not page.wsgi_request.user.is_authenticated


def test_nobody_can_sign_up(db, client):
    assert client.get("/accounts/signup/").status_code == 404


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(manager):
    here, elsewhere = signed_in(manager), signed_in(manager)
    assert here.post("/accounts/password/", TWICE | {"oldpassword": "no"}).status_code == 200
    assert elsewhere.get("/").status_code == 200
    here.post("/accounts/password/", TWICE | {"oldpassword": PASSWORD})
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)
    assert signs_in(manager.email, NEW).wsgi_request.user == manager


def test_a_reset_link_works_once_and_shuts_out_whoever_held_the_account(manager):
    session, api = signed_in(manager), api_as(manager)
    link = reset_link(manager)
    assert use(link).wsgi_request.user == manager
    assert "no longer works" in Client().get(link, follow=True).text
    assert session.get("/").status_code == 302
    assert api.get("/api/v1/me/").status_code == 401


def test_a_reset_link_expires(manager, settings):
    link = reset_link(manager)
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert "no longer works" in Client().get(link, follow=True).text


def test_with_email_only_known_addresses_get_a_link(manager, client, settings, mailoutbox):
    settings.EMAIL_ENABLED, settings.PUBLIC_URL = True, "https://roads.example.org"
    unknown = client.post("/accounts/password/reset/", {"email": "nobody@example.org"})
    known = client.post("/accounts/password/reset/", {"email": manager.email.upper()})
    assert unknown.url == known.url
    (mail,) = mailoutbox
    assert mail.to == [manager.email]
    link = re.search(r"https://roads\.example\.org(\S+)", mail.body)[1]
    assert use(link).wsgi_request.user == manager


def test_without_email_the_page_names_whom_to_ask(administrator, client, mailoutbox):
    page = client.post("/accounts/password/reset/", {"email": administrator.email})
    assert "<strong>Administrator</strong>" in page.text
    assert administrator.email not in page.text
    assert not mailoutbox


def test_only_an_administrator_makes_reset_links(administrator, owner, manager):
    path = f"/installation/people/{manager.pk}/reset/"
    assert signed_in(owner).post(path).status_code == 404
    assert use(signed_in(administrator).post(path).context["link"]).wsgi_request.user == manager


def test_the_command_prints_a_link(manager):
    printed = StringIO()
    call_command("reset_link", "Manager@example.org", stdout=printed)
    assert use(printed.getvalue().strip()).wsgi_request.user == manager
    with pytest.raises(CommandError, match="No account"):
        call_command("reset_link", "nobody@example.org")
