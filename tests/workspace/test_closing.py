import datetime as dt

import pytest
from django.db.models import F

from roadqa.projects.models import Project
from roadqa.results.editing import retract_tests
from roadqa.uploads.store import store_upload
from tests.acceptance.lots import failing_lot, make_lot, patches, set_limit
from tests.fixtures.people import api_as, signed_in
from tests.workspace.handover.moving import exported


@pytest.fixture
def api(project):
    return f"/api/v1/projects/{project.pk}/"


def test_a_project_made_by_mistake_goes_with_its_road_lots_and_files(
    project, site, manager, django_capture_on_commit_callbacks
):
    set_limit(project, manager)
    make_lot(site, manager)
    original = store_upload(project, "wrong.csv", b"a,b", manager)[0].local_path
    with django_capture_on_commit_callbacks(execute=True):
        signed_in(manager).post(f"/projects/{project.pk}/settings/archive/", {"action": "delete"})
    assert not Project.objects.filter(pk=project.pk).exists()
    assert not original.exists()


def test_evidence_keeps_a_project(project, site, manager, technician, api):
    store_upload(project, "unread.csv", b"a,b", technician)
    assert "files that other people sent" in api_as(manager).post(f"{api}delete/").text
    retract_tests(project, patches(site, 1.2), manager, "Wrong road")
    refused = api_as(manager).post(f"{api}delete/")
    assert (refused.status_code, "holds tests" in refused.text) == (400, True)
    assert project.tests.count() == 1


def test_an_archived_project_is_read_only_and_asks_nothing(project, site, manager, technician, api):
    lot, _ = failing_lot(site, manager)
    client = api_as(manager)
    assert len(client.get("/api/v1/needs/").json()) == 1
    assert client.post(f"{api}archive/").status_code == 204

    assert client.get("/api/v1/needs/").json() == []
    home = signed_in(manager).get("/").context
    assert (home["cards"], home["archived"]) == ([], [project])
    assert client.get(f"{api}lots/{lot.pk}/verdict/").json()["outcome"] == "fail"
    refused = client.post(f"{api}lots/{lot.pk}/decisions/")
    assert (refused.status_code, "is archived" in refused.text) == (403, True)

    assert api_as(technician).delete(f"{api}archive/").status_code == 403
    assert client.delete(f"{api}archive/").status_code == 204
    assert client.post(f"{api}lots/{lot.pk}/decisions/").status_code == 201
    kinds = set(project.acts.values_list("kind", flat=True))
    assert {"project archived", "project restored"} <= kinds


def test_the_handover_page_says_when_its_archive_is_behind(project, manager, run_jobs):
    exported(project, manager, run_jobs)
    client, page = signed_in(manager), f"/projects/{project.pk}/settings/handover/"
    assert "has changed since" not in client.get(page).text
    # The history keeps whole seconds.
    project.jobs.update(started_at=F("started_at") - dt.timedelta(seconds=2))
    set_limit(project, manager)
    assert "has changed since" in client.get(page).text
