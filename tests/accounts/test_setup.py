from django.test import Client

from roadqa.accounts.models import Installation, User
from roadqa.accounts.setup import setup_path
from tests.fixtures.people import PASSWORD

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
