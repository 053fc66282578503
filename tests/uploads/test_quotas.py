import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from roadqa.uploads.models import Quota, Transfer
from roadqa.uploads.quotas import GB, usage_of
from roadqa.uploads.store import store_upload
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import sine_profile
from tests.results.streams.conftest import Robot
from tests.uploads.test_tus import CONTENT, TUS, Sender
from tests.workspace.handover.moving import exported, imported


def limit(organisation, limit_bytes):
    Quota.objects.update_or_create({"limit_bytes": limit_bytes}, organisation=organisation)


def fault(answer):
    return answer.status_code, answer.json()["error"]["code"]


def test_an_administrator_sets_and_lifts_it(agency, project, administrator, technician):
    store_upload(project, "a.csv", b"1" * 2048, technician)
    page, admin = f"/organisations/{agency.pk}/storage/", signed_in(administrator)
    assert "No limit" in signed_in(technician).get(page).text
    for bad in ("-1", "nan", "lots", "1e30"):
        assert admin.post(page, {"quota_gb": bad}).context["form"].errors
    admin.post(page, {"quota_gb": "1.5"})
    assert api_as(technician).get(f"/api/v1{page}").json() == {
        "quota_bytes": 1.5 * GB,
        "used_bytes": 2048,
        "stored_bytes": 2048,
        "arriving_bytes": 0,
    }
    assert project.name in signed_in(technician).get(page).text
    assert project.name not in admin.get(page).text
    api_as(administrator).patch(f"/api/v1{page}", {"quota_bytes": None}, format="json")
    assert not Quota.objects.exists()


def test_uploads_under_way_count_at_their_full_size(agency, project, technician, contractor):
    limit(agency, 2 * len(CONTENT))
    limit(contractor, 0)
    first, second, third = (Sender(project, technician) for _ in range(3))
    assert [each.create().status_code for each in (first, second)] == [201, 201]
    refused = third.create(size=1)
    assert fault(refused) == (507, "quota_full")
    assert "Ask your administrator to raise it" in refused.json()["error"]["message"]
    first.patch(0, CONTENT)
    second.api.delete(second.url, headers=TUS)
    assert usage_of(agency.pk).used_bytes == len(CONTENT)
    assert third.create().status_code == 201


def test_past_it_nothing_comes_in_and_all_can_be_read(agency, project, technician, send):
    original = sine_profile(1)
    submission, api = send("run.csv", original), api_as(technician)
    limit(agency, 10)
    address, file = f"/api/v1/projects/{project.pk}/", SimpleUploadedFile("b.csv", b"1")
    assert fault(api.post(f"{address}uploads/", {"file": file})) == (507, "quota_full")
    assert (project.uploads.count(), Transfer.objects.count()) == (1, 0)
    assert api.get(f"{address}uploads/{project.uploads.get().pk}/file").getvalue() == original
    assert api.get(f"{address}tests/{submission.tests.get().pk}/").status_code == 200
    assert "is used up" in signed_in(technician).get(f"/organisations/{agency.pk}/storage/").text


def test_a_stream_stops_at_it_and_keeps_what_it_sent(agency, project, technician, run_jobs):
    robot, layout = Robot(project, technician, run_jobs), {"columns": ["n"]}
    robot.open(layout)
    robot.send([{"number": 0, "rows": [[1]]}])
    limit(agency, usage_of(agency.pk).arriving_bytes)
    assert fault(robot.post({"number": 1, "rows": [[2]]})) == (507, "quota_full")
    assert fault(robot.open(layout, key="boot-2")) == (507, "quota_full")
    assert robot.finish().input_files()[0].path.read_text().split() == ["n", "1"]


@pytest.mark.parametrize(("quota_bytes", "code"), [(99_999, "quota_full"), (100_000, None)])
def test_a_handover_counts_as_its_originals(
    project, manager, stranger, run_jobs, quota_bytes, code
):
    store_upload(project, "a.csv", b"1" * 100_000, manager)
    archive = exported(project, manager, run_jobs)
    limit(stranger.memberships.get().organisation, quota_bytes)
    _, problem = imported(archive, stranger, run_jobs)
    assert (problem and problem["code"]) == code
