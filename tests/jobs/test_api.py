from datetime import timedelta

import pytest
from django.utils import timezone

import tests.jobs.handlers  # noqa: F401
from roadqa.jobs.events import MAX_REPLAYED, last_event_id, prune_events, publish
from roadqa.jobs.models import Event
from roadqa.jobs.queue import enqueue
from roadqa.projects.models import Project
from tests.fixtures.people import api_as


@pytest.fixture
def root(project):
    return f"/api/v1/projects/{project.pk}/"


@pytest.fixture
def poll(root, viewer):
    return lambda after: api_as(viewer).get(f"{root}events/", {"after": after}).json()


def test_a_technician_cancels_and_retries_and_a_viewer_only_looks(
    root, project, technician, viewer, stranger, run_jobs
):
    url = f"{root}jobs/{enqueue('store', project, {}, label='Run 1').pk}/"
    assert api_as(stranger).get(url).status_code == 404
    assert api_as(viewer).post(f"{url}cancel/").status_code == 403
    api = api_as(technician)
    assert [api.post(f"{url}cancel/").json()["state"] for _ in range(2)] == ["cancelled"] * 2
    assert [api.post(f"{url}retry/").json()["state"] for _ in range(2)] == ["queued"] * 2
    run_jobs()
    assert api.post(f"{url}cancel/").json()["error"]["code"] == "job_ended"
    assert api.post(f"{url}retry/").json()["error"]["code"] == "job_succeeded"
    [listed] = api_as(viewer).get(f"{root}jobs/?state=succeeded").json()["results"]
    assert listed["label"] == "Run 1"


def test_another_projects_job_is_not_reached_through_ones_own(root, agency, technician):
    other = Project.objects.create(organisation=agency, name="Bypass")
    job = enqueue("store", other, {}, label="Theirs")
    assert api_as(technician).post(f"{root}jobs/{job.pk}/cancel/").status_code == 404
    assert api_as(technician).get(f"{root}jobs/").json()["count"] == 0


def test_polling_gives_each_of_the_projects_events_once(project, poll):
    publish(project.pk, "before")
    start = last_event_id()
    publish(project.pk, "results", count=3)
    publish(project.pk + 1, "elsewhere")
    batch = poll(start)
    assert [(event["topic"], event["data"]) for event in batch["events"]] == [
        ("results", {"count": 3})
    ]
    assert poll(batch["last"]) == {"events": [], "last": batch["last"], "resync": False}


def test_a_gap_asks_for_a_resync(project, poll):
    publish(project.pk, "seen")
    start = last_event_id()
    publish(project.pk, "pruned")
    publish(project.pk, "newest")
    assert not poll(start)["resync"]
    Event.objects.update(created_at=timezone.now() - timedelta(days=1))
    prune_events()
    assert [event.topic for event in Event.objects.all()] == ["newest"]
    assert poll(start)["resync"]
    assert not poll(last_event_id())["resync"]
    assert poll(last_event_id() + 1)["resync"]


def test_a_flood_becomes_one_resync(project, poll):
    publish(project.pk, "seen")
    start = last_event_id()
    Event.objects.bulk_create(Event(project_id=project.pk) for _ in range(MAX_REPLAYED + 1))
    assert poll(start) == {"events": [], "last": last_event_id(), "resync": True}
