import datetime as dt
import uuid

import pytest

from roadqa.acceptance.models import Draw
from roadqa.coating.recording import record_tray
from roadqa.projects.models import TestPoint as Point
from roadqa.projects.sites import create_site
from roadqa.results.editing import retract_tests
from roadqa.results.purposes import usual_purpose
from roadqa.results.submitting import submit
from roadqa.surveys.stacks import start_stack
from roadqa.uploads.store import store_upload
from roadqa.workspace.field.models import FieldEntry
from tests.acceptance.lots import make_lot
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.roads import START, lane_named, north_of_start, straight_site
from workers.geometry.centreline import Centreline
from workers.geometry.stations import Equation, Stationing

PATCH = {"volume_ml": 25, "diameters_mm": [200, 200, 200, 200]}


def fix(distance_m, offset_m=1.7, accuracy_m=4):
    lon, lat = north_of_start(distance_m, offset_m)
    return {"lon": lon, "lat": lat, "accuracy_m": accuracy_m}


@pytest.fixture
def address(project):
    return f"/api/v1/projects/{project.pk}/field/"


@pytest.fixture
def post(address, technician):
    client, key = api_as(technician), uuid.uuid4().hex

    def send_entry(sender=client, **parts):
        entry = {"key": key, "person": technician.pk, "captured_at": "2026-05-04T23:30:00Z"}
        return sender.post(f"{address}entries/", entry | parts, content_type="application/json")

    return send_entry


def photos(project, user):
    return [store_upload(project, "view.jpg", bytes([n]), user)[0].pk for n in range(3)]


def test_a_reading_has_the_date_of_its_capture_and_no_lane_from_a_coarse_fix(post, project, site):
    project.time_zone = "Europe/Helsinki"
    project.save()
    assert post(reading=PATCH, place=fix(250)).json()["summary"] == "Sand patch at 0+250.0"
    test = project.tests.get()
    assert (test.tested_on, test.lane, test.accuracy_m) == (dt.date(2026, 5, 5), None, 4)


def test_a_key_is_recorded_once_even_after_its_road_has_gone(post, project, site):
    entry = {"reading": PATCH, "place": {"site": site.pk, "station": "0+250"}}
    first = post(**entry)
    site.delete()
    again = post(**entry)
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert project.tests.count() == 1


def test_the_entry_is_not_kept_without_its_key(post, project, monkeypatch):
    monkeypatch.setattr(FieldEntry, "save", lambda entry: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        post(reading=PATCH)
    assert not project.tests.exists()


def test_one_persons_entry_is_not_taken_from_another(post, project, manager):
    assert post(api_as(manager), reading=PATCH).status_code == 403
    assert not project.tests.exists()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"reading": {"swings": [60, 60, 60, 60, 64]}}, "within 3 BPN"),
        ({"reading": PATCH, "place": {"point": "TP-9"}}, "TP-9 has been removed"),
        ({"reading": PATCH, "captured_at": "2999-01-01T00:00:00Z"}, "phone's clock"),
        ({"reading": PATCH, "captured_at": "1970-01-01T00:00:00Z"}, "phone's clock"),
        ({}, "Give one of"),
    ],
)
def test_a_refused_entry_names_its_cause_and_leaves_its_key_free(post, project, parts, cause):
    refused = post(**parts)
    assert refused.status_code == 400
    assert cause in refused.json()["error"]["message"]
    assert post(reading=PATCH).status_code == 201
    assert (project.tests.count(), project.test_points.count()) == (1, 0)


def test_an_extent_is_a_paving_record_in_each_lane_and_must_lie_on_its_site(post, project, site):
    start_stack(site, "overlay")
    lanes = [lane_named(site, name).pk for name in ("L1", "R1", "R1")]
    extent = {"layer": site.layers.get().pk, "lanes": lanes, "start": fix(400)}
    assert "not on A1" in post(extent=extent | {"end": fix(100, 80)}).json()["error"]["message"]
    assert [post(extent=extent | {"end": fix(100)}).status_code for _ in range(2)] == [201, 200]
    rows = [(*each.ends_m, each.date.day) for each in project.paving_records.all()]
    assert rows == [pytest.approx((400, 100, 4), abs=0.01)] * 2


def test_photos_take_their_place_from_the_entry_also_at_a_repeated_station(
    post, project, technician
):
    line = Centreline.from_lonlat([START, north_of_start(1000)])
    site = create_site(project, "A1", Stationing(line.length_m, 0, (Equation(500, 400),)), line)
    place = {"site": site.pk, "station": "0+450", "distance_m": 550, "offset_m": 1.7}
    assert post(photos=photos(project, technician), place=place).status_code == 201
    details = project.submissions.get().details
    assert (details["longitude"], details["latitude"]) == pytest.approx(north_of_start(550, 1.7))
    assert (details["date"], details["lane"]) == ("2026-05-04", "R1")


def test_a_location_is_due_again_when_its_photos_give_no_result(
    post, project, technician, address, run_jobs
):
    def standing():
        return api_as(technician).get(f"{address}entries/").json()

    post(photos=photos(project, technician), target="draw-1-1")
    assert standing()["tested"] == ["draw-1-1"]
    run_jobs()
    after = standing()
    assert after["tested"] == []
    assert "Photoset" in after["receipts"][0]["problem"]


def test_a_test_point_is_due_again_when_its_test_is_retracted(post, project, technician, address):
    point = Point.objects.create(project=project, name="TP-1", source="gps", **fix(10))
    post(reading=PATCH, place={"point": "TP-1"}, target=f"point-{point.pk}")
    client = api_as(technician)
    assert client.get(f"{address}entries/").json()["tested"] == [f"point-{point.pk}"]
    retract_tests(project, project.tests.all(), technician, "Wet sand")
    assert client.get(f"{address}entries/").json()["tested"] == []


def test_the_kit_has_a_lots_latest_locations_and_the_projects_units(project, manager, address):
    project.units = "us"
    project.save()
    lot = make_lot(straight_site(project), manager)
    for distance_m in (20, 60):
        location = {"distance_m": distance_m, "offset_m": 1.0, "lane": "R1"}
        Draw.objects.create(lot=lot, seed=1, locations=[location])
    kit = api_as(manager).get(f"{address}kit/").json()
    assert [each["position"] for each in kit["targets"]] == [pytest.approx(north_of_start(60, 1))]
    degrees = kit["reading_units"]["temperature"]
    assert degrees["zero"] + degrees["step"] * 68 == pytest.approx(20)


def test_what_a_phone_caches_is_the_same_for_everyone(project, technician, manager):
    for name in ("", "worker.js"):
        address = f"/projects/{project.pk}/field/{name}"
        one, other = (signed_in(user).get(address).text for user in (technician, manager))
        assert one == other
        assert project.name not in one


@pytest.mark.parametrize(
    ("who", "said", "purpose"),
    [
        ("site_engineer", {}, "control"),
        ("site_engineer", {"purpose": "trial"}, "trial"),
        ("technician", {}, ""),
        ("technician", {"purpose": "acceptance"}, "acceptance"),
    ],
)
def test_a_contractor_s_test_is_control_unless_it_says_otherwise(
    post, project, site, request, who, said, purpose
):
    user = request.getfixturevalue(who)
    post(api_as(user), person=user.pk, reading=PATCH, place=fix(250), **said)
    assert project.tests.get().purpose == purpose


def test_a_contractor_s_file_is_control_but_not_in_its_own_project(
    project, site_engineer, contractor, run_jobs
):
    sheet = b"Volume (mL),D1 (mm),D2 (mm),D3 (mm),D4 (mm)\n25,200,200,200,200\n"
    upload, _ = store_upload(project, "patches.csv", sheet, site_engineer)
    submit(project, site_engineer, [(upload, upload.name)], accept_proposals=True)
    run_jobs()
    assert project.tests.get().purpose == "control"
    project.organisation = contractor
    assert usual_purpose(project, site_engineer) == ""


def test_a_control_test_leaves_its_location_due_for_others(
    post, address, site, site_engineer, technician
):
    own = api_as(site_engineer)
    post(own, person=site_engineer.pk, reading=PATCH, place=fix(250), target="draw-1-1")
    assert own.get(f"{address}entries/").json()["tested"] == ["draw-1-1"]
    assert api_as(technician).get(f"{address}entries/").json()["tested"] == []


def test_a_contractor_s_typed_coating_test_is_control_too(project, site_engineer):
    assert record_tray(project, site_engineer, {}, 0).test.purpose == "control"
