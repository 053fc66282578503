from functools import partial

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from roadqa.cli.sending.parcels import parcels_of
from roadqa.results.editing import retract_tests
from roadqa.results.submitting import resubmit
from roadqa.surveys.asbuilt import layers_at
from roadqa.surveys.runs.examples import candidates
from roadqa.uploads.store import store_upload
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.roads import lane_named, north_of_start, straight_site
from tests.surveys.runs import days
from workers.layers.motion import DOWN
from workers.layers.networks.examples import read_example
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.run import simulate
from workers.learning.dataset import Dataset, Manifest

# The simulated receiver is a metre out, and holds each fix for a second.
GPS_M = 2.0


class Surveyor:
    def __init__(self, project, site, technician, send):
        self.project, self.site, self.send = project, site, send
        self.api, self.lane = api_as(technician), lane_named(site, "R1")

    def address(self, survey, rest="passes/1/"):
        return f"/api/v1/projects/{self.project.pk}/surveys/{survey.pk}/{rest}"

    def page(self, survey, rest=""):
        return self.address(survey, rest).removeprefix("/api/v1")

    def put(self, survey, rest="passes/1/", **body):
        return self.api.put(self.address(survey, rest), body, format="json")

    def sent(self, day, **options):
        return self.send(f"day {day}.csv", days.log(day, **options), settings=days.RIG)

    def placed(self, day, **options):
        survey = self.sent(day, **options)
        assert self.put(survey, lane=self.lane.pk, surveyed_on=f"2025-03-0{day}").status_code == 200
        return survey

    def confirm(self, survey, **body):
        return self.put(survey, "passes/1/confirmation/", **body)

    def fronts(self, day):
        lying = layers_at(self.site, self.lane, days.started(day).date())
        return {each.layer.name: each.to_m for each in lying if each.layer}

    def proposed_fronts(self, said):
        names = {layer["id"]: layer["name"] for layer in said["layers"]}
        return {names[each["layer"]]: each["to_m"] for each in said["proposed"] if each["layer"]}


@pytest.fixture
def surveyor(project, site, technician, send):
    days.add_stack(site)
    return Surveyor(project, site, technician, send)


def test_the_lane_is_asked_and_nothing_counts_until_it_is_confirmed(surveyor):
    survey = surveyor.sent(5)
    said = surveyor.api.get(surveyor.address(survey)).json()
    assert (said["site"], said["lane"], said["lacks"]) == (surveyor.site.pk, None, "lane")
    assert said["surveyed_on"] == "2025-03-05"
    assert surveyor.confirm(survey).json()["error"]["code"] == "lacks_lane"
    said = surveyor.put(survey, lane=surveyor.lane.pk, surveyed_on="2025-03-05").json()
    assert surveyor.proposed_fronts(said) == pytest.approx(days.FRONTS[5], abs=GPS_M)
    assert (said["doubts"], said["confirmed"], surveyor.fronts(5)) == ([], None, {})
    files = partial(signed_in(survey.created_by).get, f"/projects/{survey.project_id}/files/")
    assert "Check and confirm the layers" in files().text

    assert surveyor.confirm(survey).json()["confirmed"] == said["proposed"]
    assert "See the confirmed layers" in files().text
    assert surveyor.fronts(5) == pytest.approx(days.FRONTS[5], abs=GPS_M)
    heights = survey.tests.get().confirmations.get().steps.values_list("height_mm", flat=True)
    assert list(heights) == pytest.approx([45, 70, 120], abs=8)
    surveyor.api.delete(surveyor.address(survey, "passes/1/confirmation/"))
    assert surveyor.fronts(5) == {}


@pytest.mark.parametrize("order", [(3, 4, 5), (5, 3, 4)])
def test_any_order_and_either_direction_give_the_same_history(surveyor, order):
    for day in order:
        surveyor.confirm(surveyor.placed(day, is_backwards=day == order[1]))
    for day, fronts in days.FRONTS.items():
        assert surveyor.fronts(day) == pytest.approx(fronts, abs=GPS_M)


def test_corrections_are_what_counts_and_outlast_a_rerun(surveyor, client, technician, run_jobs):
    survey, base = surveyor.placed(3), surveyor.site.layers.first()
    extents = [{"from_m": 100, "to_m": 125.5, "layer": base.pk}]
    assert surveyor.confirm(survey, extents=extents).json()["confirmed"] == extents
    client.force_login(technician)
    assert client.post(surveyor.page(survey, "read/"), {"pitch_axis": "y"}).status_code == 302
    run_jobs()
    assert surveyor.fronts(3) == {"Base": 125.5}
    assert "has changed since it was confirmed" in client.get(surveyor.page(survey)).text


def test_with_no_track_it_takes_both_chainages(surveyor, client, technician):
    survey = surveyor.sent(4, is_backwards=True, has_gps=False)
    client.force_login(technician)
    typed = {"lane": surveyor.lane.pk, "surveyed_on": "2025-03-04", "start_station_m": "0+160"}
    refused = client.post(
        surveyor.page(survey, "passes/1/place/"), typed | {"end_station_m": "9+000"}
    )
    assert "is not on A1" in refused.text
    client.post(surveyor.page(survey, "passes/1/place/"), typed | {"end_station_m": "0+100"})
    said = surveyor.api.get(surveyor.address(survey)).json()
    assert surveyor.proposed_fronts(said) == pytest.approx(days.FRONTS[4], abs=0.5)
    client.post(surveyor.page(survey, "passes/1/place/"), typed | {"end_station_m": "0+060"})
    assert "Check them, and the speed" in client.get(surveyor.page(survey)).text


def test_a_track_off_the_site_is_reported_and_not_snapped(surveyor):
    survey = surveyor.sent(3, offset_m=80)
    assert "not within 50 m" in survey.tests.get().place_note
    said = surveyor.put(survey, lane=surveyor.lane.pk, surveyed_on="2025-03-03").json()
    assert (said["lacks"], said["steps"][0]["at_m"]) == ("place", None)
    assert "does not run within 50 m of A1" in said["notes"][0]


def test_a_track_may_be_added_later(surveyor, project, technician, run_jobs):
    log, track = days.apart(3)
    survey = surveyor.send("run.csv", log)
    upload, _ = store_upload(project, "phone.gpx", track.encode(), technician)
    for status in (204, 400):
        added = surveyor.api.post(surveyor.address(survey, "files/"), {"upload": upload.pk})
        assert added.status_code == status
    run_jobs()
    step = surveyor.api.get(surveyor.address(survey)).json()["steps"][0]
    assert step["at_m"] == pytest.approx(120, abs=GPS_M)


def test_the_way_back_is_a_pass_of_its_own(surveyor, technician, run_jobs):
    run = simulate(Road(123.5, [Edge(20, -120, 0.25), Edge(103.5, 120, 0.25)]), speed_m_s=1)
    run.motion.yaw_rate_rad_s[(run.along_m > 60) & (run.along_m < 63.5)] += np.pi / 3.5
    corners = [(100, 1.75), (160, 1.75), (160, -1.75), (100, -1.75)]
    text = csv_text(run, [north_of_start(*corner) for corner in corners], days.started(3))
    survey = surveyor.send("both lanes.csv", text, settings={"speed_m_s": 1, **days.RIG})
    for number, name in ((1, "R1"), (2, "L1")):
        place = {"lane": lane_named(surveyor.site, name).pk, "surveyed_on": "2025-03-03"}
        said = surveyor.put(survey, f"passes/{number}/", **place).json()
        assert surveyor.proposed_fronts(said) == pytest.approx({"Base": 120}, abs=GPS_M)
        surveyor.put(survey, f"passes/{number}/confirmation/")
    resubmit(survey, technician, settings={"position_columns": "none"})
    run_jobs()
    assert [each.lane.name for each in survey.project.confirmed_surveys.current()] == ["R1"]


def test_ids_of_another_project_and_bad_extents_are_refused(surveyor, agency):
    other = straight_site(agency.projects.create(name="Other"))
    days.add_stack(other)
    survey = surveyor.placed(3)
    theirs = {"from_m": 100, "to_m": 110, "layer": other.layers.first().pk}
    bare = theirs | {"layer": None}
    refused = [
        surveyor.put(survey, lane=lane_named(other, "R1").pk, surveyed_on="2025-03-03"),
        surveyor.put(survey, lane=surveyor.lane.pk, surveyed_on="2999-01-01"),
        *(surveyor.confirm(survey, extents=each) for each in ([theirs], [], [bare, bare])),
        surveyor.confirm(survey, extents=[bare | {"to_m": "nan"}]),
    ]
    assert [response.status_code for response in refused] == [400] * 6


def test_labels_come_from_the_column_or_a_person(surveyor, project, technician, tmp_path):
    labelled, plain = surveyor.sent(3, labels=True), surveyor.sent(4)
    said, (true,) = (
        surveyor.api.get(surveyor.address(labelled, "labels/")).json(),
        days.driven(3).steps,
    )
    assert (said["origin"], said["spans"][0]["direction"]) == ("column", "down")
    assert said["spans"][0]["start_s"] == pytest.approx(true.start_s, abs=0.05)
    assert len(list(candidates([project]))) == 1

    span = {"start_s": 18, "end_s": 20, "direction": "down"}
    for spans in ([span, span], [span | {"end_s": 900}], [span | {"direction": "left"}]):
        assert surveyor.put(plain, "labels/", spans=spans).status_code == 400
    assert surveyor.put(plain, "labels/", spans=[span]).json() == {
        "spans": [span],
        "origin": "person",
    }
    retract_tests(project, labelled.tests.all(), technician, "Wrong robot")
    (candidate,) = candidates([project])
    (tmp_path / "log.csv").symlink_to(candidate.files["log"].local_path())
    dataset = Dataset(tmp_path, Manifest(method="survey", name="", examples=[candidate.example]))
    motion = read_example(dataset, candidate.example)
    assert motion.time_s[motion.labels == DOWN][[0, -1]] == pytest.approx([18, 20], abs=0.02)


def test_each_axis_is_plotted_while_the_pitch_axis_is_asked(surveyor, client, technician):
    time_s = np.arange(0, 200, 0.02)
    # Pulses of 8° for a second: about x at 50 s, and down about y at 150 s.
    gx, gy = (
        np.gradient(np.interp(time_s - at_s, [-0.7, -0.5, 0.5, 0.7], [0, 8, 8, 0]), time_s)
        for at_s in (50, 150)
    )
    rows = [f"{t:.2f},0,0,1,{x:.3f},{-y:.3f},0" for t, x, y in zip(time_s, gx, gy, strict=True)]
    log = "\n".join(["time_s,ax,ay,az,gx (deg/s),gy (deg/s),gz (deg/s)", *rows])
    survey = surveyor.send("askew.csv", log, method="survey")
    plot = survey.problem["plot"]
    assert survey.problem["setting"] == "pitch_axis"
    assert plot["time_s"][np.argmax(plot["turn_x"])] == pytest.approx(50, abs=0.5)
    assert plot["time_s"][np.argmin(plot["turn_y"])] == pytest.approx(150, abs=0.5)
    client.force_login(technician)
    assert "Each axis, as logged" in client.get(surveyor.page(survey)).text


def test_a_question_is_answered_on_the_survey_s_page_and_kept_in_a_rig(
    surveyor, client, technician, run_jobs
):
    def headless(day):
        return days.log(day).replace("gx (deg/s),gy (deg/s),gz (deg/s)", "c1,c2,c3")

    survey = surveyor.send("odd.csv", headless(3), method="survey")
    client.force_login(technician)
    assert "name its columns for x, y and z" in client.get(surveyor.page(survey)).text
    client.post(surveyor.page(survey, "read/"), {"gyro_columns": "c1, c2, c3"})
    run_jobs()
    assert "Proposed: deg/s" in client.get(surveyor.page(survey)).text
    rig = f"/api/v1/projects/{survey.project_id}/submissions/{survey.pk}/rig/"
    assert surveyor.api.post(rig, {"name": "Rover"}, format="json").status_code == 201
    later = surveyor.send("next.csv", headless(4))
    assert (later.rig.name, later.result["values"]["event_count"]) == ("Rover", 2)


def test_the_list_takes_no_more_queries_for_more_surveys(surveyor, client, viewer):
    client.force_login(viewer)
    address = f"/projects/{surveyor.project.pk}/surveys/"
    assert "Sample log" in client.get(address).text
    counts = []
    for day in (3, 4):
        surveyor.confirm(survey := surveyor.placed(day))
        client.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert "A1, R1" in client.get(address).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert "data-confirmation" not in client.get(surveyor.page(survey)).text
    rows = surveyor.api.get(f"/api/v1{address}").json()["results"]
    assert [row["state"] for row in rows] == ["confirmed"] * 2


def test_files_that_are_sent_together_are_paired(tmp_path):
    log, track = days.apart(3)
    table = "Point,Lat,Lon,MTD\nA,50,10,1.1\n"
    contents = {"a.csv": log, "a.gpx": track, "b.csv": log, "phone.gpx": track, "sand.csv": table}
    contents |= {f"app/{name}.csv": "time,z,y,x\n" for name in ("Accelerometer", "Gyroscope")}
    (tmp_path / "app").mkdir()
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    assert sorted([path.name for path in parcel] for parcel in parcels_of([tmp_path])) == [
        ["Gyroscope.csv", "Accelerometer.csv"],
        ["a.csv", "a.gpx"],
        ["b.csv", "phone.gpx"],
        ["sand.csv"],
    ]
