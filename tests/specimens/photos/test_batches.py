import datetime

import pytest

from roadqa.projects.models import Source
from roadqa.results.editing import edit_tests, move_tests, reinstate_tests, retract_tests
from roadqa.results.submitting import submit
from roadqa.specimens.photos.naming import point_named
from roadqa.specimens.photos.sets import regroup
from roadqa.specimens.settings.methods import outdated_files, save_method_settings
from tests.fixtures.people import api_as, signed_in
from tests.specimens.photos.days import photoset
from workers.refusals import Refusal


def counted(project):
    """The photos of each test that counts."""
    tests = project.tests.filter(analysis__state="current")
    return sorted("".join(sorted(f.name[4:6] for f in it.submission.files.all())) for it in tests)


def ids(project, *numbers):
    return [project.photos.get(name=f"IMG_{number}.jpg").pk for number in numbers]


def test_a_drop_becomes_placed_measured_tests_and_a_bad_photo_does_not_sink_it(
    project, site, drop, viewer
):
    bad = [("cut.jpg", photoset(1)[0][1][:900]), ("empty.jpg", b""), ("notes.jpg", b"hello")]
    made = drop([*photoset(1, 3, 100), *bad, *photoset(0, 3, 300)])

    assert counted(project) == ["000102", "101112"]
    test = project.tests.get(name="IMG_00")
    assert (test.source, test.accuracy_m, test.tested_on) == ("gps", 4, datetime.date(2026, 5, 4))
    assert test.distance_m == pytest.approx(300, abs=0.5)
    mpd = test.measurements.get(quantity="mpd_mm")
    assert (mpd.basis, mpd.value) == ("measured", pytest.approx(1.0, abs=0.1))
    assert {job.queue for job in project.jobs.all()} == {"batch"}
    assert outdated_files(project) == []
    codes = {
        photo.name: photo.problem["code"] for photo in made.photos.exclude(problem__isnull=True)
    }
    assert codes == {
        "cut.jpg": "damaged_photo",
        "empty.jpg": "empty_file",
        "notes.jpg": "not_a_photo",
    }

    client, photos = signed_in(viewer), f"/projects/{project.pk}/photos/"
    card = client.get(f"{photos}batches/{made.pk}/card/").text
    assert "<p>2 sets: <strong>2 done" in card
    assert "3 need attention" in card
    assert client.get(f"{photos}batches/{made.pk}/").text.count("Set of 3") == 2
    assert "9 photos" in client.get(photos).text
    panel = client.get(f"/projects/{project.pk}/tests/{test.pk}/panel/").text
    assert "orthophoto.jpg" in panel
    upload = test.submission.files.first().upload
    assert f"/api/v1{photos}{upload.pk}.jpg" in panel
    thumbnail = b"".join(client.get(f"/api/v1{photos}{upload.pk}.jpg").streaming_content)
    assert thumbnail.startswith(b"\xff\xd8")
    assert b"Exif" not in thumbnail


def test_a_batch_lists_only_the_tests_that_count(project, drop, viewer, manager, readings):
    drop([*photoset(0), *photoset(1)])
    retract_tests(project, [project.tests.first()], manager, "Wet.")
    (batch,) = signed_in(viewer).get(f"/projects/{project.pk}/photos/").context["page"]
    assert (batch.count, batch.test_count) == (6, 1)


def test_a_view_that_is_left_out_says_why(project, technician, uploaded, run_jobs):
    files = uploaded([*photoset(0), ("cut.jpg", photoset(0)[0][1][:900])])
    submit(project, technician, files, method="photoset")
    run_jobs()
    page = signed_in(technician).get(f"/projects/{project.pk}/tests/{project.tests.get().pk}/")
    assert "cut.jpg <strong>Left out: it is damaged." in page.text
    assert page.text.count("Left out: it") == 1


@pytest.mark.parametrize(
    "pieces",
    [
        [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0]],
        [[0, 1, 2, 3, 4], [1, 3]],
        [[0, 1, 2], [0, 1, 2, 3, 4]],
        [[3, 4], [0, 1, 2]],
        [[0], [4], [2], [1, 3]],
    ],
)
def test_however_a_set_arrives_it_counts_once(project, drop, readings, pieces):
    for piece in pieces:
        drop([photoset(0, 5)[number] for number in piece])
    assert counted(project) == ["0001020304"]
    assert project.measurements.filter(is_current=True, quantity="mtd_mm").count() == 1


def test_sets_that_are_sent_as_sets_count_once_too(
    project, technician, uploaded, run_jobs, drop, readings
):
    files = uploaded(photoset(0, 5))
    for some in (files[:4], files[1:]):
        submit(project, technician, some, method="photoset")
        run_jobs()
    assert project.submissions.first().result["warnings"][0]["code"] == "replaces_set"
    drop(photoset(0, 5)[1:3])
    assert counted(project) == ["01020304"]


def test_what_a_person_retracted_does_not_come_back(project, technician, drop, readings):
    drop(photoset(0))
    retract_tests(project, project.tests.all(), technician, "Wet")
    drop(photoset(0))
    assert counted(project) == []


def test_regrouping_retracts_what_it_replaces_and_can_be_undone(
    project, technician, drop, run_jobs, readings
):
    made = drop([*photoset(0, 5), *photoset(1)])
    first = project.tests.get(name="IMG_00")

    def after(how, *numbers):
        regroup(made, technician, ids(project, *numbers), how)
        run_jobs()
        return counted(project)

    assert after("leave_out", "04") == ["00010203", "101112"]
    assert first.history.get().reason == "Its photos were regrouped."
    with pytest.raises(Refusal, match="counted twice"):
        reinstate_tests(project, [first], technician)
    drop(photoset(0, 5))
    assert counted(project) == ["00010203", "101112"]
    assert after("join", "03", "10", "11", "12") == ["000102", "03101112"]
    assert after("separate", "00") == ["00", "01", "02", "03101112"]
    assert after("join", "00", "01", "02", "03", "04") == ["0001020304", "101112"]
    assert project.tests.get(pk=first.pk).is_current
    with pytest.raises(Refusal, match="3 to 9"):
        after("join", "00", "01")


def test_a_regrouped_set_keeps_what_people_said_of_it(
    project, site, technician, drop, run_jobs, readings
):
    made = drop(photoset(0, 5))
    tests = list(project.tests.all())
    move_tests(project, tests, technician, source=Source.CHAINAGE, site=site, station_m=250)
    edit_tests(project, tests, technician, remarks="By the gully")
    address = f"/projects/{project.pk}/photos/batches/{made.pk}/regroup/"
    signed_in(technician).post(address, {"how": "leave_out", "photo": ids(project, "00")})
    run_jobs()
    heir = project.tests.get(analysis__state="current")
    assert (heir.name, heir.distance_m, heir.remarks) == ("IMG_01", 250, "By the gully")


def test_the_last_of_a_thousand_ticks_counts(project, technician, drop, run_jobs, readings):
    address = f"/projects/{project.pk}/photos/batches/{drop(photoset(0, 5)).pk}/regroup/"
    ticked = ids(project, "00") * 999 + ids(project, "01")
    signed_in(technician).post(address, {"how": "leave_out", "photo": ticked})
    assert project.photos.filter(submission=None).count() == 2


def test_a_folder_or_the_tray_gives_the_test_point(project, site, technician, send, drop, readings):
    send("points.csv", "Point,Chainage,MTD (mm)\nP 1,0+100,1.1\nP 2,0+200,1.0\nP 3,0+900,1.0\n")
    named = [(f"p01/{name}", content) for name, content in photoset(0, 3, 103)]
    far = [(f"P3/{name}", content) for name, content in photoset(2, 3, 500)]
    drop([*named, *photoset(1), *far])
    near, unplaced, elsewhere = (
        project.tests.get(name__endswith=f"IMG_{spot}0") for spot in range(3)
    )
    assert (near.test_point.name, near.source, near.distance_m) == ("P 1", "point", 100)
    assert (elsewhere.test_point, elsewhere.source) == (None, "gps")

    client = signed_in(technician)
    address = f"/projects/{project.pk}/files/places/?ids={unplaced.submission_id}"
    form = client.get(address).context["forms"][0]
    point = project.test_points.get(name="P 2")
    answer = {"gap": form.gap.key, "site": site.pk, f"point_{unplaced.pk}": point.pk}
    assert client.post(address, answer).status_code == 204
    assert project.tests.get(pk=unplaced.pk).distance_m == 200


@pytest.mark.parametrize(
    ("paths", "point"),
    [
        (["day/tp-07_2.jpg", "day/IMG_1.jpg"], "TP7"),
        (["TP 7/a.jpg"], "TP7"),
        (["x/TP7b (2).jpg"], "TP7b"),
        (["x/IMG_0012.jpg"], ""),
        (["12/IMG_1.jpg"], "12"),
        (["x/TP71.jpg"], "TP71"),
        (["x/TP7.jpg", "x/TP8.jpg"], ""),
        (["x/HTTP8.jpg"], ""),
    ],
)
def test_names_of_test_points(paths, point):
    assert point_named(paths, ["TP7", "TP7b", "12"]) == point


def test_the_scale_bar_is_given_for_the_project_or_for_a_batch(
    project, technician, drop, run_jobs, readings
):
    save_method_settings(project, {"scale_bar_mm": 194, "spike_factor": 4})
    made = drop(photoset(0))
    used = project.tests.get().analysis.settings
    assert (used["scale_bar_mm"], used["spike_factor"]) == (194, 6)

    api, address = api_as(technician), f"/api/v1/projects/{project.pk}/photos/batches/{made.pk}/"
    assert api.patch(address, {"settings": {"scale_bar_mm": 20}}, format="json").status_code == 400
    api.patch(address, {"settings": {"scale_bar_mm": 190}}, format="json")
    run_jobs()
    assert project.tests.get().analysis.settings["scale_bar_mm"] == 190


def test_the_api_takes_only_the_projects_own_uploads(project, technician, agency, uploaded):
    other = agency.projects.create(name="Other").uploads.create(sha256="0", name="a.jpg", size=1)
    api, address = api_as(technician), f"/api/v1/projects/{project.pk}/photos/batches/"
    assert api.post(address, {"files": [{"upload": other.pk}]}, format="json").status_code == 400
    own = [{"upload": upload.pk} for upload, _ in uploaded([("a.jpg", b"a")])] * 2
    assert len(api.post(address, {"files": own}, format="json").json()["photos"]) == 1


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_frame_is_a_download(viewer, paper):
    response = signed_in(viewer).get(f"/frame/{paper}.pdf")
    assert b"".join(response.streaming_content).startswith(b"%PDF")
