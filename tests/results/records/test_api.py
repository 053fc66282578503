import pytest

from roadqa.projects.models import Project
from tests.fixtures.people import api_as
from tests.fixtures.results import sine_profile
from tests.fixtures.roads import lane_named, north_of_start, straight_site
from tests.results.records.reading import api_address


@pytest.fixture
def patch(site, send):
    return send("patch.csv", "Chainage,MTD (mm)\n0+500,1.1\n").tests.get()


@pytest.fixture
def post(technician):
    api = api_as(technician)
    return lambda test, part, body=None: api.post(api_address(test, part), body, format="json")


def test_the_list_is_filtered_and_metric(project, patch, send, viewer):
    send("loose.csv", "MTD (mm)\n1.4\n")
    Project.objects.update(units="us")
    found = api_as(viewer).get(f"/api/v1/projects/{project.pk}/tests/?placed=yes").json()
    (only,) = found["results"]
    assert (only["values"], only["bases"]) == ({"mtd_mm": 1.1}, {"mtd_mm": "measured"})
    assert (only["station_m"], only["station"]) == (500, "16+40.4")


def test_edits_go_into_the_history(project, patch, technician, viewer):
    mix = project.mixes.create(name="SMA 11")
    body = {"mix": mix.pk, "purpose": "trial"}
    assert api_as(viewer).patch(api_address(patch), body, format="json").status_code == 403
    edited = api_as(technician).patch(api_address(patch), body, format="json").json()
    assert edited["history"][0]["fields"] == {"mix": [None, "SMA 11"], "purpose": ["", "trial"]}
    assert edited["analyses"][0]["input_hashes"] == [patch.submission.files.get().upload.sha256]


def test_another_projects_rows_are_refused(agency, patch, technician, post):
    other = Project.objects.create(organisation=agency, name="Other")
    body = {"mix": other.mixes.create(name="Theirs").pk}
    assert api_as(technician).patch(api_address(patch), body, format="json").status_code == 400
    theirs = straight_site(other)
    assert post(patch, "move/", {"site": theirs.pk}).status_code == 400
    assert post(patch, "move/", {"lane": lane_named(theirs, "R1").pk}).status_code == 400


@pytest.mark.parametrize(
    "body",
    [
        {},
        [],
        {"chainage": "0+100"},
        {"station": "9+000"},
        {"station_m": "nan"},
        {"lat": 50},
        {"source": "point"},
        {"markers": []},
    ],
)
def test_a_move_that_makes_no_sense_moves_nothing(project, patch, post, body):
    assert post(patch, "move/", body).status_code == 400
    assert project.measurements.get().from_m == pytest.approx(500)


def test_each_way_of_moving_a_point(project, site, patch, post):
    assert post(patch, "move/", {"lane": lane_named(site, "L1").pk}).json()["station_m"] == 500
    lon, lat = north_of_start(800, 1.0)
    fixed = post(patch, "move/", {"lon": lon, "lat": lat, "accuracy_m": 4, "point": "P8"}).json()
    assert (fixed["station"], fixed["lane"], fixed["point"]) == ("0+800.0", None, "P8")
    assert post(patch, "move/", {"source": ""}).json()["lon"] is None
    followed = post(patch, "move/", {"point": "P8"}).json()
    assert (followed["source"], followed["station"]) == ("point", "0+800.0")


def test_a_new_start_drops_the_markers_that_would_override_it(project, site, send, post):
    run = send("run.csv", sine_profile(20)).tests.get()
    markers = [{"run_m": 0, "station_m": 100}, {"run_m": 20, "station_m": 120.1}]
    assert post(run, "move/", {"markers": markers}).status_code == 400
    post(run, "move/", {"station_m": 100, "direction": "increasing", "markers": markers})
    assert post(run, "move/", {"station_m": 300}).json()["markers"] == []
    assert project.measurements.earliest("from_m").from_m == pytest.approx(300)


def test_retract_and_reinstate(patch, post):
    assert post(patch, "retract/", {"reason": ""}).status_code == 400
    assert post(patch, "retract/", {"reason": "Damp"}).json()["state"] == "retracted"
    reinstated = post(patch, "reinstate/").json()
    assert reinstated["state"] == "current"
    assert [each["action"] for each in reinstated["history"]] == ["reinstated", "retracted"]
