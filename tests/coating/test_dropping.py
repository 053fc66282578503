import json

import numpy as np
import pytest

from roadqa.coating import bare, recording
from roadqa.results.editing import reinstate_tests
from roadqa.specimens.photos import sets
from roadqa.workspace.intake.gaps import gaps_in
from roadqa.workspace.samples.parts import download
from tests.coating.trays import fresh, photographed, photos, rendered, stored
from tests.fixtures.people import signed_in
from tests.fixtures.roads import straight_site
from tests.outside_data import outside
from workers.formats.photos import jpeg_of
from workers.refusals import Refusal


@pytest.fixture
def drop(project, technician, run_jobs):
    def drop_photos(files, **options):
        made = sets.add_drop(project, technician, stored(project, technician, files), **options)
        run_jobs()
        return made

    return drop_photos


def test_lights_of_one_tray_are_one_test_and_pavement_goes_its_own_way(project, drop, viewer):
    files = [*photos(1, lights=3), *photos(2), *photos(3), ("road.jpg", download("photo.jpg"))]
    drop(files)
    drop(files)
    made = {test.name: (test.method, test.submission.files.count()) for test in project.tests.all()}
    assert made == {
        "tray1": ("coating", 3),
        "tray2_light1": ("coating", 1),
        "tray3_light1": ("coating", 1),
        "road": ("photo", 1),
    }
    tray = project.trays.get(test__name="tray2_light1")
    coverage = tray.test.measurements.current().get(quantity="coverage_pct")
    assert coverage.value == pytest.approx(rendered(2).coverage_pct, abs=6)
    assert (coverage.basis, tray.test.analysis.values["stone_count"]) == ("indicative", 6)
    assert gaps_in(project, [tray.test.submission_id]) == {}, "a laboratory needs no place"
    assert "Laboratory" in signed_in(viewer).get(f"/projects/{project.pk}/tests/").text


def test_a_tray_that_is_placed_reaches_the_map(project, viewer, drop):
    straight_site(project)
    drop(photos(2), details={"station_m": 120})
    client, base = signed_in(viewer), f"/projects/{project.pk}/"
    [feature] = json.loads(b"".join(client.get(f"/api/v1{base}measurements.geojson")))["features"]
    assert (feature["properties"]["quantity"], feature["geometry"]["type"]) == (
        "coverage_pct",
        "Point",
    )
    assert "overlay.jpg" in client.get(f"{base}tests/{project.tests.get().pk}/panel/").text


def test_lights_that_were_parted_can_be_joined_again(project, technician, drop, run_jobs):
    batch = drop(photos(1, lights=3))
    ids = list(batch.photos.values_list("pk", flat=True))
    current = project.tests.filter(method="coating", analysis__state="current")
    said = {"aggregate": "Granite", "binder": "50/70", "conditioning_h": 24, "bottle": "B"}
    recording.describe_trays([project.trays.get()], technician, said)
    series = project.trays.get().series
    for how, count in (("separate", 3), ("join", 1)):
        sets.regroup(batch, technician, ids, how)
        run_jobs()
        records = project.trays.filter(test__in=current).values(*said, "series")
        assert list(records) == [{**said, "series": series}] * count
    with pytest.raises(Refusal, match="counted twice"):
        reinstate_tests(project, project.tests.filter(analysis__state="retracted"), technician)


def test_a_photo_said_to_be_a_tray_is_refused_as_one(project, drop, viewer):
    drop(
        [("empty.jpg", jpeg_of(np.full((300, 400, 3), (90, 160, 60), np.uint8)))], method="coating"
    )
    submission = project.submissions.get()
    assert (submission.method, submission.job.state) == ("coating", "failed")
    assert "empty.jpg" in signed_in(viewer).get(f"/projects/{project.pk}/coating/").text
    with pytest.raises(Refusal, match="coating"):
        drop(photos(1), method="scan")


def test_real_trays_on_one_sheet_stay_apart_and_a_blurred_one_is_refused(project, drop):
    names = ("089.jpg", "091.jpg", "093.jpg")
    drop([(name, outside(f"stones/green/{name}").read_bytes()) for name in names])
    assert sorted(project.trays.values_list("test__name", flat=True)) == ["089", "091"]
    assert "blurred" in project.submissions.get(name="093.jpg").problem["message"]


def test_lights_that_are_dropped_with_their_mask_are_one_tray(project, drop):
    paths = sorted(outside("stones/multi-light/rock").glob("*.png"))
    drop([(path.name, path.read_bytes()) for path in paths])
    test = project.tests.get()
    assert (test.name, test.submission.files.count()) == ("rock", 13)
    assert test.analysis.values["stone_count"] == 1


def test_a_bare_photo_reaches_every_tray_of_its_aggregate(project, technician, run_jobs):
    before = photographed(project, technician, 1, {"aggregate": "Limestone", "source": "Pit 1"})
    other = photographed(project, technician, 2, {"aggregate": "Limestone", "source": "Pit 2"})
    [(upload, name)] = stored(project, technician, photos(9, bare=1))
    photo = bare.keep_bare_photo(project, technician, "limestone", "PIT 1", upload, name)
    run_jobs()
    assert fresh(before).automatic.originals["bare"] == upload.sha256
    assert upload.sha256 not in fresh(before).automatic.input_hashes, "it would join their groups"
    assert "bare" not in fresh(other).automatic.originals

    recording.describe_trays([other], technician, {"source": "Pit 1"})
    run_jobs()
    assert "bare" in fresh(other).automatic.originals
    bare.remove_bare_photo(photo, technician)
    run_jobs()
    assert "bare" not in fresh(before).automatic.originals


def test_a_photo_is_never_two_tests(project, technician, drop):
    tray = photographed(project, technician, 1)
    drop(photos(1))
    assert project.tests.get() == tray.test
    another = recording.record_tray(project, technician, {}, 2)
    with pytest.raises(Refusal, match="already the test"):
        recording.add_photos(another, technician, stored(project, technician, photos(1)))


def test_a_refused_photo_can_be_replaced_and_the_record_stays(project, technician, run_jobs):
    tray = recording.record_tray(project, technician, {"operator": "Operator A", "name": "B1"}, 0)
    for files in ([("cut.jpg", photos(1)[0][1][:900])], photos(1)):
        assert fresh(tray).automatic is None
        recording.add_photos(tray, technician, stored(project, technician, files))
        run_jobs()
    test = fresh(tray).test
    assert (test.name, test.operator, test.analysis.values["stone_count"]) == (
        "B1",
        "Operator A",
        6,
    )
