import pytest
from django.core.exceptions import ValidationError

from roadqa.projects.sites import create_site
from roadqa.results.editing import move_tests
from tests.fixtures.results import sine_profile
from tests.fixtures.roads import GEOD, lane_named, north_of_start, straight_site
from workers.geometry.stations import Equation, Stationing
from workers.refusals import Refusal


def metres_from(measurement, distance_m, offset_m):
    return GEOD.inv(measurement.lon, measurement.lat, *north_of_start(distance_m, offset_m))[2]


def only(project, quantity="mtd_mm"):
    return project.measurements.current().get(quantity=quantity)


def gps_sheet(distance_m, offset_m, accuracy_m):
    lon, lat = north_of_start(distance_m, offset_m)
    return f"Latitude,Longitude,Accuracy (m),MTD (mm)\n{lat:.9f},{lon:.9f},{accuracy_m},1.1\n"


def test_chainage_and_offset_give_coordinates_and_lane(project, site, send):
    send("patch.csv", "Chainage,Offset (m),MTD (mm)\n0+500,2.0 L,1.1\n")
    assert metres_from(only(project), 500, -2) < 0.01
    assert only(project).lane.name == "L1"


def test_lane_and_wheel_path_give_the_offset(project, site, send):
    send("patch.csv", "Chainage,Lane,Wheel path,MTD (mm)\n0+500,R1,right,1.1\n")
    assert metres_from(only(project), 500, 1.75 + 0.875) < 0.01
    assert only(project).offset_m == 1.75 + 0.875


@pytest.mark.parametrize(("accuracy_m", "lane"), [(0.05, "R1"), (5, None)])
def test_a_fix_gives_a_lane_only_when_it_is_fine_enough(project, site, send, accuracy_m, lane):
    send("patch.csv", gps_sheet(700, 1.7, accuracy_m))
    measurement = only(project)
    assert measurement.from_m == pytest.approx(700, abs=0.01)
    assert (measurement.lane and measurement.lane.name) == lane


def test_a_fix_far_from_the_road_is_not_snapped(project, site, send):
    send("patch.csv", gps_sheet(700, 400, 3))
    assert only(project).site is None
    assert metres_from(only(project), 700, 400) < 0.01


def test_a_test_with_no_position_is_kept(project, site, send):
    send("patch.csv", "MTD (mm),Operator\n1.1,Crew A\n")
    assert (only(project).value, only(project).lon) == (1.1, None)


def test_a_chainage_off_the_site_says_so(project, site, send):
    send("patch.csv", "Chainage,MTD (mm)\n9+500,1.1\n")
    assert only(project).from_m is None
    assert "9+500.0 is not on A1" in project.tests.get().place_note


def test_a_station_that_occurs_twice_is_not_guessed(project, send, technician):
    create_site(project, "A1", Stationing(1000, 0, (Equation(500, 400),)))
    send("patch.csv", "Chainage,MTD (mm)\n0+450,1.1\n")
    assert only(project).from_m is None
    move_tests(project, project.tests.all(), technician, station_m=450, distance_m=550)
    assert only(project).from_m == pytest.approx(550)


def test_another_road_is_not_put_on_one_of_several_sites(project, site, send):
    straight_site(project, "A2")
    send("patch.csv", "Road,Chainage,MTD (mm)\nB7,0+100,1.1\na2,0+100,1.2\n")
    placed = dict(project.measurements.values_list("value", "site__name"))
    assert placed == {1.1: None, 1.2: "A2"}


def test_a_test_point_places_tests_that_came_before_and_after_it(project, site, send):
    send("before.csv", "Point,BPN20\nP-01,60\n")
    send("patch.csv", "Point,Chainage,Lane,MTD (mm)\nP1,0+300,R1,1.1\n")
    send("after.csv", "Point,BPN20\np1,61\n")
    assert [each.from_m for each in project.measurements.all()] == pytest.approx([300] * 3)
    assert project.test_points.count() == 1


def test_a_reused_point_name_does_not_link_distant_tests(project, site, send):
    send("monday.csv", "Point,Chainage,MTD (mm)\n1,0+300,1.1\n")
    send("tuesday.csv", "Point,Chainage,BPN20\n1,1+300,60\n")
    assert only(project, "bpn20").test.test_point is None
    assert only(project, "bpn20").from_m == pytest.approx(1300)


def test_a_run_down_chainage_lies_in_the_lane_that_runs_that_way(project, site, send):
    details = {"station": "1+000", "direction": "decreasing", "wheel_path": "right"}
    send("run.csv", sine_profile(30), details=details)
    lengths = project.measurements.filter(quantity="mpd_mm").order_by("from_m")
    assert [each.from_m for each in lengths] == pytest.approx([970, 980, 990], abs=0.01)
    assert {each.lane.name for each in lengths} == {"L1"}
    assert metres_from(lengths[0], 975, -2.625) < 0.01


def test_a_run_keeps_its_values_when_moved(project, site, send, technician):
    send("run.csv", sine_profile(20))
    before = list(project.measurements.order_by("pk").values_list("pk", "value"))
    assert not project.measurements.exclude(from_m=None).exists()
    lane = lane_named(site, "R1")
    move = {"source": "chainage", "site": site, "station_m": 100, "lane": lane}
    move_tests(project, project.tests.all(), technician, **move)
    assert list(project.measurements.order_by("pk").values_list("pk", "value")) == before
    assert {round(each.from_m) for each in project.measurements.all()} == {100, 110}
    assert project.tests.get().history.get().fields["lane"] == [None, "R1"]


def test_markers_against_the_direction_are_refused(project, site, send, technician):
    send("run.csv", sine_profile(20), details={"station": "0+100", "direction": "increasing"})
    markers = [{"run_m": 0, "station_m": 100}, {"run_m": 20, "station_m": 80}]
    with pytest.raises(ValidationError, match="not increasing"):
        move_tests(project, project.tests.all(), technician, markers=markers)
    assert project.tests.get().markers == []


def test_survey_sections_become_one_test_for_each_pass(project, site, send):
    table = "From,To,Lane,Wheel path,MPD (mm),Date\n" + "".join(
        f"{start},{start + 10},{lane},left,{depth},2026-05-14\n"
        for lane, depth in (("R1", 1.0), ("L1", 2.0))
        for start in (100, 110, 120)
    )
    send("survey.csv", table)
    assert {test.lane.name: test.analysis.values["mpd_mm"] for test in project.tests.all()} == {
        "R1": 1.0,
        "L1": 2.0,
    }
    first = project.measurements.filter(lane__name="R1").earliest("from_m")
    assert (first.from_m, first.to_m) == pytest.approx((100, 110))
    assert metres_from(first, 105, 0.875) < 0.01


def test_an_offset_far_off_the_road_gives_no_place(project, site, send):
    send("patch.csv", "Chainage,Offset (m),MTD (mm)\n0+500,175,1.1\n")
    assert (only(project).from_m, only(project).lon) == (None, None)
    assert "offset is over 50 m" in project.tests.get().place_note


def test_a_mix_is_found_by_its_own_name_before_one_like_it(project, send):
    for name in ("SMA 11", "SMA 11+"):
        project.mixes.create(name=name)
    send("patch.csv", "Point,Mix,MTD (mm)\nA,sma 11,1.1\nB,SMA 11+,1.1\nC,SMA-11,1.1\n")
    assert [it.mix.name for it in project.tests.order_by("name")][:2] == ["SMA 11", "SMA 11+"]
    assert project.mixes.count() == 2


@pytest.mark.parametrize("spelt", ["Ble\u0301 1", "Ｂｌé　１"])
def test_a_name_is_the_same_however_its_letters_are_encoded(project, send, spelt):
    point = project.test_points.create(name="Blé 1")
    send("patch.csv", "MTD (mm)\n1.1\n", details={"point": spelt})
    assert project.tests.get().test_point == point


@pytest.mark.parametrize("said", [{"remarks": "x" * 2001}, {"date": "0026-03-02"}])
def test_a_senders_details_keep_to_what_the_form_takes(send, said):
    with pytest.raises(Refusal, match=next(iter(said))):
        send("patch.csv", "MTD (mm)\n1.1\n", details=said)
