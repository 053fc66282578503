import pytest

from roadqa.projects.models import Project
from tests.fixtures.people import api_as, signed_in

ANSWERS = {"name": "Bypass", "units": "us", "traffic": "left", "time_zone": "Asia/Calcutta"}


def test_a_member_starts_a_project_and_manages_it(agency, technician):
    page = signed_in(technician).post("/projects/new/", ANSWERS | {"organisation": agency.pk})
    project = Project.objects.get(**ANSWERS, organisation=agency)
    assert page.url == f"/projects/{project.pk}/"
    assert project.roles.get(user=technician).role == "manager"


def test_the_api_assumes_the_only_organisation(agency, technician):
    made = api_as(technician).post("/api/v1/projects/", {"name": "Bypass"}, format="json").json()
    assert (made["organisation"], made["role"], made["units"]) == (agency.pk, "manager", "metric")


@pytest.mark.parametrize(
    ("door", "path"), [(signed_in, "/projects/new/"), (api_as, "/api/v1/projects/")]
)
def test_nobody_starts_one_in_another_organisation(door, path, agency, stranger):
    door(stranger).post(path, ANSWERS | {"organisation": agency.pk})
    assert not Project.objects.exists()


def test_the_list_holds_only_what_may_be_seen(project, viewer, stranger, administrator):
    (listed,) = api_as(viewer).get("/api/v1/projects/").json()["results"]
    assert (listed["id"], listed["role"]) == (project.pk, "viewer")
    assert api_as(stranger).get("/api/v1/projects/").json()["count"] == 0
    assert api_as(administrator).get("/api/v1/projects/").json()["count"] == 0


@pytest.mark.parametrize("tab", ["", "people/", "mixes/"])
def test_settings_are_read_by_all_and_changed_by_managers(tab, project, technician, stranger):
    path = f"/projects/{project.pk}/settings/{tab}"
    page = signed_in(technician).get(path)
    assert page.status_code == 200
    assert "<select" not in page.text.split("<main")[1].split("</main>")[0]
    assert signed_in(technician).post(path, ANSWERS).status_code == 403
    assert signed_in(stranger).get(path).status_code == 404


def test_a_manager_changes_the_settings_but_not_the_organisation(project, manager, contractor):
    signed_in(manager).post(f"/projects/{project.pk}/settings/", ANSWERS)
    change = {"description": "Stage 2", "organisation": contractor.pk, "is_sample": True}
    api_as(manager).patch(f"/api/v1/projects/{project.pk}/", change, format="json")
    saved = Project.objects.get(**ANSWERS, description="Stage 2")
    assert (saved.organisation, saved.is_sample) == (project.organisation, False)


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../UTC", "localtime"])
def test_an_unknown_time_zone_is_refused(zone, project, manager):
    answer = api_as(manager).patch(f"/api/v1/projects/{project.pk}/", {"time_zone": zone})
    assert "time_zone" in answer.json()["error"]["fields"]
    page = signed_in(manager).post(
        f"/projects/{project.pk}/settings/", ANSWERS | {"time_zone": zone}
    )
    assert 'value="Bypass"' in page.text
    assert Project.objects.get().time_zone == "UTC"
