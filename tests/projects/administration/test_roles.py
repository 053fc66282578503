import pytest
from django.test import Client

from roadqa.accounts.invitations import invite_member
from roadqa.accounts.models import Organisation, User
from roadqa.projects import roles
from roadqa.projects.access import role_of
from tests.fixtures.people import api_as, make_user, signed_in

NEWCOMER = {"name": "Newcomer", "password": "stone-mastic-asphalt"}


@pytest.fixture
def page(project):
    return f"/projects/{project.pk}/settings/people/"


@pytest.fixture
def api_path(project):
    return f"/api/v1/projects/{project.pk}/roles/"


def test_a_colleague_gets_the_role_at_once(page, project, agency, manager):
    colleague = make_user("colleague", agency)
    signed_in(manager).post(page, {"email": "Colleague@example.org", "role": "technician"})
    assert role_of(colleague, project) == "technician"


def test_a_squatted_address_is_shown_for_what_it_is(page, api_path, project, manager, stranger):
    elsewhere = stranger.organisations[0]
    Client().post(invite_member(elsewhere, stranger, "engineer@example.org").link, NEWCOMER)
    squatter = User.objects.get(email="engineer@example.org")
    asked = {"email": squatter.email, "role": "viewer"}

    question = signed_in(manager).post(page, asked).text
    assert "<strong>Elsewhere</strong>" in question
    assert stranger.email in question
    for expected in ({}, {"their_organisation": ""}, {"their_organisation": "Road agency"}):
        error = api_as(manager).post(api_path, asked | expected).json()["error"]
        assert error["code"] == "confirm_organisation"
        assert "Elsewhere" in error["message"]
    assert role_of(squatter, project) is None

    signed_in(manager).post(page, asked | {"their_organisation": "Elsewhere"})
    assert role_of(squatter, project) == "viewer"


def test_an_account_made_later_does_not_inherit_an_invitation(project, manager, stranger):
    roles.invite(project, manager, "engineer@example.org", "manager")
    link = invite_member(stranger.organisations[0], stranger, "engineer@example.org").link
    Client().post(link, NEWCOMER)
    assert role_of(User.objects.get(name="Newcomer"), project) is None


def test_a_newcomer_names_their_own_organisation(page, project, manager, client):
    asked = {"email": "new@example.org", "role": "viewer"}
    link = signed_in(manager).post(page, asked).context["issued"].link
    taken = client.post(link, NEWCOMER | {"organisation": "Road Agency", "kind": "agency"})
    assert "already here" in taken.text

    joined = client.post(link, NEWCOMER | {"organisation": "Test house", "kind": "laboratory"})
    newcomer = User.objects.get(email="new@example.org")
    assert joined.url == f"/projects/{project.pk}/"
    assert role_of(newcomer, project) == "viewer"
    assert Organisation.objects.owned_by(newcomer).get().name == "Test house"


def test_only_an_owner_invites_into_the_organisation(project, agency, owner, manager, client):
    path = f"/api/v1/projects/{project.pk}/invitations/"
    asked = {"email": "new@example.org", "role": "technician", "organisation": agency.pk}
    assert "organisation" in api_as(manager).post(path, asked).json()["error"]["fields"]

    client.post(api_as(owner).post(path, asked).json()["link"], NEWCOMER | {"organisation": "Own"})
    membership = User.objects.get(email="new@example.org").memberships.get()
    assert (membership.organisation, membership.is_owner) == (agency, False)


def test_a_removed_manager_cannot_return_by_a_link_they_made(project, owner, manager, client):
    link = roles.invite(project, manager, "second-address@example.org", "manager").link
    assert client.get(link).status_code == 200
    roles.end_role(project, manager)
    assert client.post(link, NEWCOMER).status_code == 404


def test_only_managers_see_and_revoke_invitations(page, project, manager, viewer, client):
    issued = roles.invite(project, manager, "new@example.org", "viewer")
    assert "new@example.org" not in signed_in(viewer).get(page).text
    assert api_as(viewer).get(f"/api/v1/projects/{project.pk}/invitations/").status_code == 403
    signed_in(manager).post(f"{page}invitations/{issued.invitation.pk}/revoke/")
    assert client.get(issued.link).status_code == 404


def test_roles_are_changed_and_ended(page, api_path, project, manager, viewer):
    assert api_as(viewer).patch(f"{api_path}{viewer.pk}/", {"role": "manager"}).status_code == 403
    signed_in(manager).post(f"{page}{viewer.pk}/role/", {"role": "technician"})
    assert role_of(viewer, project) == "technician"
    changed = api_as(manager).patch(f"{api_path}{viewer.pk}/", {"role": "manager"}).json()
    assert (changed["role"], role_of(viewer, project)) == ("manager", "manager")
    assert signed_in(viewer).post(f"{page}{viewer.pk}/remove/").url == "/"
    assert role_of(viewer, project) is None


def test_owners_are_listed_as_managers_and_stay_so(api_path, owner, manager, viewer):
    api = api_as(manager)
    listed = [(row["user"]["name"], row["role"]) for row in api.get(api_path).json()["results"]]
    assert listed == [("Owner", "manager"), ("Manager", "manager"), ("Viewer", "viewer")]
    assert api.delete(f"{api_path}{owner.pk}/").json()["error"]["code"] == "is_owner"


def test_a_project_keeps_a_manager(api_path, manager):
    api, own = api_as(manager), f"{api_path}{manager.pk}/"
    assert api.delete(own).json()["error"]["code"] == "last_manager"
    assert api.patch(own, {"role": "viewer"}).json()["error"]["code"] == "last_manager"


def test_a_disabled_owner_does_not_stand_in_for_the_last_manager(api_path, manager, owner):
    owner.is_active = False
    owner.save()
    leaving = api_as(manager).delete(f"{api_path}{manager.pk}/")
    assert (leaving.status_code, leaving.json()["error"]["code"]) == (400, "last_manager")
