import json

import pytest
from drf_spectacular.generators import SchemaGenerator

from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.uploads.store import store_upload
from tests.fixtures.people import api_as
from tests.fixtures.results import sine_profile

SAND = b"Point,D1 (mm),D2 (mm),D3 (mm),D4 (mm)\nP1,200,200,200,200\nP2,100,100,100,100\n"


@pytest.fixture
def api(technician):
    return api_as(technician)


@pytest.fixture
def address(project):
    return f"/api/v1/projects/{project.pk}/submissions/"


@pytest.fixture
def post(api, address, project, technician):
    def post_file(name, content, **body):
        upload, _ = store_upload(project, name, content, technician)
        return api.post(address, {"files": [{"upload": upload.pk}], **body}, format="json")

    return post_file


def test_a_profile_is_analysed_placed_and_counted_once(post, api, address, site, run_jobs):
    details = {"station": "0+100", "lane": "R1"}
    first = post("run.csv", sine_profile(2, 1.5), details=details)
    assert (first.status_code, first.json()["state"]) == (201, "queued")
    run_jobs()
    done = api.get(f"{address}{first.json()['id']}/").json()
    assert (done["state"], done["method"], done["place_notes"]) == ("succeeded", "profile", [])
    assert done["result"]["values"]["mpd_mm"] == pytest.approx(1.5, abs=0.02)
    again = post("copy.csv", sine_profile(2, 1.5), details=details)
    assert (again.status_code, again.json()["duplicate"]) == (200, True)
    assert again.json()["tests"] == done["tests"] == [site.project.tests.get().pk]
    assert run_jobs() == []


def test_a_question_is_answered(post, api, address, run_jobs):
    one = f"{address}{post('sand.csv', SAND, accept_proposals=True).json()['id']}/"
    run_jobs()
    assert api.get(one).json()["problem"]["setting"] == "volume_ml"
    assert api.get(address, {"state": "needs_answer"}).json()["count"] == 1
    api.post(f"{one}analyse/", {"settings": {"volume_ml": 25}}, format="json")
    run_jobs()
    # 4V/πD², for 200 and 100 mm.
    expected = {"count": 2, "min": 0.7958, "max": 3.1831}
    assert api.get(one).json()["result"]["ranges"]["mtd_mm"] == pytest.approx(expected, abs=1e-4)


def test_cancel_and_retry(post, api, address, run_jobs):
    one = f"{address}{post('run.csv', sine_profile(2)).json()['id']}/"
    assert api.post(f"{one}cancel/").json()["state"] == "cancelled"
    assert run_jobs() == []
    assert api.post(f"{one}retry/").json()["state"] == "queued"
    run_jobs()
    assert api.post(f"{one}cancel/").json()["error"]["code"] == "job_ended"
    assert api.post(f"{one}retry/").json()["error"]["code"] == "job_succeeded"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"method": "profile", "settings": {"spike_factor": 0}}, "bad_setting"),
        ({"method": "readings", "settings": {"mapping": {"D1": "colour"}}}, "bad_setting"),
        ({"method": "radar"}, "unknown_method"),
        ({"details": {"date": "soon"}}, "bad_detail"),
        ({"spike_factor": 6}, "invalid"),
        ({"files": []}, "invalid"),
        ({"files": [{"upload": 1}] * 51}, "invalid"),
        ({"settings": {"sheet": "a\0"}}, "parse_error"),
        ({"settings": {"a": json.loads("[" * 20 + "]" * 20)}}, "parse_error"),
        ({"details": {"remarks": "x" * 300_000}}, "request_too_large"),
    ],
)
def test_a_bad_request_is_refused_at_once_and_stores_nothing(post, body, code):
    assert post("run.csv", b"1,2\n", **body).json()["error"]["code"] == code
    assert not Submission.objects.exists()


def test_a_setting_that_its_method_turned_out_to_lack_is_forgotten(post, api, address, run_jobs):
    one = f"{address}{post('run.csv', sine_profile(2), settings={'volume_ml': 25}).json()['id']}/"
    run_jobs()
    assert api.get(one).json()["problem"]["code"] == "bad_setting"
    post("run.csv", sine_profile(2))
    run_jobs()
    assert api.get(one).json()["state"] == "succeeded"


def test_another_project_s_upload_is_not_taken(api, address, agency, technician):
    other = Project.objects.create(organisation=agency, name="Bypass")
    upload, _ = store_upload(other, "run.csv", b"1,2\n", technician)
    assert api.post(address, {"files": [{"upload": upload.pk}]}, format="json").status_code == 400


def test_viewers_read_and_strangers_see_nothing(post, address, viewer, stranger):
    one = f"{address}{post('run.csv', b'1,2').json()['id']}/"
    assert api_as(viewer).get(one).status_code == 200
    assert api_as(stranger).get(one).status_code == 404
    for action in ("analyse", "cancel", "retry"):
        assert api_as(viewer).post(f"{one}{action}/").status_code == 403


def test_methods_and_the_schema_describe_the_settings(api):
    methods = {each["name"]: each for each in api.get("/api/v1/methods/").json()}
    assert methods["profile"]["settings"]["properties"]["spike_factor"]["default"] == 3
    assert [each["key"] for each in methods["profile"]["quantities"]] == ["mpd_mm", "mtd_mm"]
    schemas = SchemaGenerator().get_schema(public=True)["components"]["schemas"]
    assert "spacing_mm" in schemas["ScanSettings"]["properties"]
