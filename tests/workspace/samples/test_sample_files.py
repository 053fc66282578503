import pytest

from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from tests.fixtures.people import signed_in

NAMES = ["road.xml", "readings.csv", "profile.csv", "scan.xyz", "survey.csv"]


@pytest.mark.parametrize("names", [NAMES, NAMES[::-1]], ids=["road first", "road last"])
def test_the_files_land_on_the_sample_road_in_any_order(project, manager, run_jobs, names):
    for name in names:
        content = b"".join(signed_in(manager).get(f"/samples/{name}").streaming_content)
        upload, _ = store_upload(project, name, content, manager)
        submit(project, manager, [(upload, name)], accept_proposals=True)
        assert [job.problem for job in run_jobs() if job.state != "succeeded"] == []
    measurements = project.measurements.current()
    assert set(measurements.values_list("test__submission__name", flat=True)) == set(NAMES[1:])
    assert not measurements.filter(lon=None).exists()
    assert not measurements.filter(lane=None).exists()
    assert project.tests.get(method="scan").test_point.tests.count() == 2


def test_an_unknown_sample_file_is_not_found(viewer):
    assert signed_in(viewer).get("/samples/secret.key").status_code == 404


def test_the_sample_photo_lands_on_the_sample_road(project, manager, run_jobs):
    for name in ("road.xml", "photo.jpg"):
        content = b"".join(signed_in(manager).get(f"/samples/{name}").streaming_content)
        upload, _ = store_upload(project, name, content, manager)
        submit(project, manager, [(upload, name)], accept_proposals=True)
        run_jobs()
    mtd = project.measurements.get(quantity="mtd_mm")
    assert (mtd.basis, mtd.from_m) == ("indicative", pytest.approx(975, abs=1))
