import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from roadqa.projects.models import Project
from roadqa.uploads.models import project_folder
from roadqa.uploads.store import plain_name, store_upload
from tests.fixtures.people import api_as


@pytest.fixture
def url(project):
    return f"/api/v1/projects/{project.pk}/uploads/"


@pytest.fixture
def other_project(agency):
    return Project.objects.create(organisation=agency, name="Bypass")


def test_duplicates_are_recognised_only_within_a_project(project, other_project, tmp_path):
    source = tmp_path / "a.csv"
    source.write_bytes(b"1,2")
    first, created = store_upload(project, "a.csv", source, None)
    assert (created, source.exists()) == (True, True)
    assert store_upload(project, "b.csv", b"1,2", None) == (first, False)
    theirs, created = store_upload(other_project, "a.csv", b"1,2", None)
    project_folder(project.pk).discard_folder()
    assert (created, first.local_path.exists()) == (True, False)
    assert theirs.local_path.read_bytes() == b"1,2"


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("C:\\Surveys\\run 1.dat", "run 1.dat"),
        ("../../run.dat", "run.dat"),
        ("two\r\nlines\x00.csv", "two  lines .csv"),
        ("", "unnamed"),
        ("x" * 300 + ".xlsx", "x" * 250 + ".xlsx"),
    ],
)
def test_names_stay_plain_text(given, kept):
    assert plain_name(given) == kept


def test_a_small_file_goes_in_one_request(url, technician, viewer):
    def send(user, *contents):
        files = [SimpleUploadedFile("a.csv", content) for content in contents]
        return api_as(user).post(url, {"file": files}).status_code

    assert [send(technician, b"1,2"), send(technician, b"1,2")] == [201, 200]
    assert send(technician, b"") == 201
    assert [send(technician), send(technician, b"3", b"4"), send(viewer, b"5")] == [400, 400, 403]
    assert [upload["size"] for upload in api_as(viewer).get(url).json()["results"]] == [0, 3]


def test_an_original_comes_back_as_a_download_that_no_browser_runs(url, project, viewer):
    content = b"<script>alert(1)</script>" * 100
    upload, _ = store_upload(project, 'say "hi".html', content, None)
    headers = {"Accept": "application/octet-stream", "Accept-Encoding": "gzip"}
    response = api_as(viewer).get(f"{url}{upload.pk}/file", headers=headers)
    assert b"".join(response.streaming_content) == content
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == 'attachment; filename="say \\"hi\\".html"'
    assert response["X-Content-Type-Options"] == "nosniff"


def test_another_projects_original_is_not_reached_through_ones_own(url, other_project, viewer):
    upload, _ = store_upload(other_project, "a.csv", b"1,2", None)
    for path in (f"{upload.pk}/", f"{upload.pk}/file"):
        assert api_as(viewer).get(url + path).status_code == 404
