import pytest
from django.test import Client

from roadqa.accounts.models import Installation, User
from roadqa.accounts.setup import set_up, setup_path
from tests.fixtures.people import PASSWORD
from workers.refusals import Refusal

ANSWERS = {
    "name": "Administrator",
    "email": "Admin@Example.org",
    "password": PASSWORD,
    "organisation": "Road agency",
    "kind": "agency",
}


def test_the_link_makes_one_administrator_and_then_dies(db, client):
    path = setup_path()
    home = client.post(path, ANSWERS, follow=True)

    user = User.objects.get()
    assert home.wsgi_request.user == user
    assert (user.email, user.is_administrator) == ("admin@example.org", True)
    assert user.memberships.get().is_owner
    assert Installation.current().basemap_config() is None
    assert setup_path() is None
    assert Client().post(path, ANSWERS | {"email": "second@example.org"}).status_code == 404


def test_the_administrator_can_sign_out_and_in(db, client):
    client.post(setup_path(), ANSWERS)
    page = client.post("/accounts/logout/", follow=True)
    assert not page.wsgi_request.user.is_authenticated
    page = client.post("/accounts/login/", {"login": "ADMIN@example.org", "password": PASSWORD})
    assert page.url == "/"
    assert client.get("/installation/").status_code == 200


def test_a_wrong_secret_opens_nothing(db, client):
    assert client.post(f"/setup/{'0' * 40}/", ANSWERS).status_code == 404
    assert not User.objects.exists()


def test_a_request_that_lost_the_race_makes_no_second_administrator(administrator):
    with pytest.raises(Refusal, match="already has an administrator"):
        set_up(**ANSWERS)
    assert User.objects.count() == 1


def test_a_weak_password_is_refused_and_the_answers_are_kept(db, client):
    page = client.post(setup_path(), ANSWERS | {"password": "password123"})
    assert "too common" in page.text
    assert 'value="Road agency"' in page.text
    assert not User.objects.exists()


def test_a_refused_organisation_name_leaves_no_account_behind(agency, client):
    assert "already here" in client.post(setup_path(), ANSWERS).text
    assert not User.objects.exists()


def test_the_basemap_can_be_turned_on(db, client):
    client.post(setup_path(), ANSWERS | {"basemap": "on"})
    assert "tile.openstreetmap.org" in Installation.current().basemap_config()["url"]
