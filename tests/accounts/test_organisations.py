import pytest

from roadqa.accounts.models import Organisation
from roadqa.projects import roles
from roadqa.projects.models import Project
from tests.fixtures.people import api_as, make_user, signed_in

LABORATORY = {"name": "Materials laboratory", "kind": "laboratory"}


def member_path(organisation, user):
    return f"/api/v1/organisations/{organisation.pk}/members/{user.pk}/"


@pytest.mark.parametrize(
    ("door", "path"), [(signed_in, "/organisations/"), (api_as, "/api/v1/organisations/")]
)
def test_only_administrators_add_organisations(door, path, administrator, owner):
    assert door(owner).post(path, LABORATORY).status_code == 403
    door(administrator).post(path, LABORATORY)
    assert Organisation.objects.filter(**LABORATORY).count() == 1


def test_outsiders_do_not_see_it_and_members_do_not_change_it(agency, manager, stranger):
    path = f"/organisations/{agency.pk}/"
    assert signed_in(stranger).get(path).status_code == 404
    assert agency.name not in signed_in(stranger).get("/organisations/").text
    assert signed_in(manager).get(path).status_code == 200
    assert signed_in(manager).post(path, {"email": "new@example.org"}).status_code == 403
    assert signed_in(manager).post(f"{path}edit/", LABORATORY).status_code == 403
    promotion = api_as(manager).patch(member_path(agency, manager), {"is_owner": True})
    assert promotion.status_code == 403


@pytest.mark.parametrize("name", ["road AGENCY", "Road  agency.", "Road\u200b agency"])
def test_no_organisation_can_take_the_name_of_another(name, agency, stranger):
    path = f"/api/v1/organisations/{stranger.organisations[0].pk}/"
    assert api_as(stranger).patch(path, {"name": name}).json()["error"]["code"] == "name_taken"


def test_an_owner_renames_it(agency, owner):
    signed_in(owner).post(f"/organisations/{agency.pk}/edit/", LABORATORY)
    agency.refresh_from_db()
    assert (agency.name, agency.kind) == ("Materials laboratory", "laboratory")


def test_the_last_owner_stays_until_there_is_another(agency, owner, manager):
    api, own = api_as(owner), member_path(agency, owner)
    assert api.patch(own, {"is_owner": False}).json()["error"]["code"] == "last_owner"
    assert api.delete(own).json()["error"]["code"] == "last_owner"
    promote = f"/organisations/{agency.pk}/members/{manager.pk}/owner/"
    signed_in(owner).post(promote, {"is_owner": "yes"})
    assert api.delete(own).status_code == 204
    assert [member.user for member in agency.memberships.filter(is_owner=True)] == [manager]


def test_removal_ends_roles_in_its_projects_only(agency, contractor, owner, project, technician):
    other = Project.objects.create(organisation=contractor, name="Depot yard")
    other.roles.create(user=technician, role="viewer")
    signed_in(owner).post(f"/organisations/{agency.pk}/members/{technician.pk}/remove/")
    assert list(Project.objects.visible(technician)) == [other]


def test_removal_ends_the_links_that_would_let_them_back_in(agency, owner, project):
    leaver = make_user("leaver", agency)
    link = roles.invite(project, owner, leaver.email, "manager").link
    api_as(owner).delete(member_path(agency, leaver))
    assert signed_in(leaver).post(link).status_code == 404


def test_a_member_may_leave_but_not_remove_others(agency, manager, technician):
    api = api_as(technician)
    assert api.delete(member_path(agency, manager)).status_code == 403
    assert api.delete(member_path(agency, technician)).status_code == 204
    assert technician.organisations == []
