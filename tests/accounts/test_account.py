from rest_framework.test import APIClient

from roadqa.accounts.models import ApiToken
from tests.fixtures.people import api_as, signed_in


def status_with(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/me/").status_code


def test_a_token_is_shown_once_notes_its_use_and_can_be_revoked(technician, project):
    client = signed_in(technician)
    made = client.post("/accounts/tokens/", {"name": "Van"})
    secret = made.context["secret"]
    assert f"--token {secret} --project {project.pk}" in made.text
    assert "never used" in made.text

    assert status_with(secret) == 200
    later = client.get("/accounts/tokens/").text
    assert secret not in later
    assert "last used" in later

    client.post(f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert status_with(secret) == 401


def test_tokens_through_the_api_are_their_owners_alone(technician, manager):
    api = api_as(technician)
    made = api.post("/api/v1/tokens/", {"name": "Van"}).json()
    path = f"/api/v1/tokens/{made['id']}/"
    assert made["token"] not in api.get("/api/v1/tokens/").text
    assert api_as(manager).delete(path).status_code == 404
    assert signed_in(manager).post(f"/accounts/tokens/{made['id']}/revoke/").status_code == 404
    assert status_with(made["token"]) == 200
    api.delete(path)
    assert status_with(made["token"]) == 401


def test_a_person_changes_their_name_and_nothing_else(technician):
    change = {"name": "Night shift", "email": "other@example.org", "is_administrator": True}
    api_as(technician).patch("/api/v1/me/", change)
    me = api_as(technician).get("/api/v1/me/").json()
    assert (me["name"], me["email"]) == ("Night shift", "technician@example.org")
    assert not me["is_administrator"]
    assert me["memberships"][0]["organisation"]["name"] == "Road agency"

    page = signed_in(technician).post("/accounts/", {"name": "<b>Day</b>"}, follow=True)
    assert "&lt;b&gt;Day" in page.text
    assert "<b>Day" not in page.text
