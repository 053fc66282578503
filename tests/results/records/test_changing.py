import datetime

import pytest

from roadqa.projects.models import Project
from roadqa.projects.sites import create_site
from roadqa.results.editing import edit_tests
from tests.fixtures.people import signed_in
from tests.fixtures.results import sine_profile
from tests.fixtures.roads import lane_named, north_of_start, straight_site
from tests.results.records.reading import address, words
from workers.geometry.stations import Equation, Stationing


@pytest.fixture
def client(technician):
    return signed_in(technician)


@pytest.fixture
def patch(site, send):
    return send("patch.csv", "MTD (mm),Operator\n1.1,Crew A\n").tests.get()


def markers(*rows):
    typed = {"markers-TOTAL_FORMS": len(rows), "markers-INITIAL_FORMS": 0}
    for index, (run, station) in enumerate(rows):
        typed |= {f"markers-{index}-run_m": run, f"markers-{index}-station": station}
    return typed


def test_an_edit_leaves_a_colleagues_edit_alone(project, patch, client, manager):
    page = {"name": patch.name, "operator": "Crew A"}
    seen = {f"initial-{name}": value for name, value in page.items()}
    edit_tests(project, [patch], manager, operator="Crew B")
    client.post(address(patch, "edit/"), page | seen | {"tested_on": "2026-05-14"})
    patch.refresh_from_db()
    assert (patch.operator, patch.tested_on) == ("Crew B", datetime.date(2026, 5, 14))
    assert project.measurements.get().tested_on == patch.tested_on


def test_a_refused_edit_keeps_what_was_typed(patch, client):
    typed = {"name": "Patch", "tested_on": "0026-05-14", "remarks": "By the gully"}
    shown = words(client.post(address(patch, "edit/"), typed))
    assert "four digits" in shown
    assert "By the gully" in shown


def test_a_point_is_moved_in_feet_and_cleared(project, site, patch, client):
    Project.objects.update(units="us")
    typed = {"source": "chainage", "station": "10+00", "offset_m": "5", "offset_side": "left"}
    client.post(address(patch, "move/"), typed)
    placed = project.measurements.get()
    assert (placed.from_m, placed.offset_m) == pytest.approx((304.8, -1.524))
    assert placed.lane.name == "L1"
    client.post(address(patch, "move/"), typed | {"source": ""})
    assert project.measurements.values_list("from_m", "lon", "site").get() == (None, None, None)


def test_an_offset_outside_the_chosen_lane_is_refused(site, patch, client):
    typed = {"source": "chainage", "station": "0+100", "lane": lane_named(site, "R1").pk}
    response = client.post(address(patch, "move/"), typed | {"offset_m": 2, "offset_side": "left"})
    assert "lies in L1, not R1" in words(response)


def test_a_click_places_it_and_returns_to_the_list(project, patch, client):
    lon, lat = north_of_start(700, 1.7)
    back = f"/projects/{project.pk}/tests/"
    typed = {"source": "click", "lon": lon, "lat": lat}
    assert client.post(address(patch, f"move/?next={back}"), typed).url == back
    assert project.measurements.get().from_m == pytest.approx(700, abs=0.01)


def test_the_way_back_is_never_another_site(patch, client):
    response = client.post(address(patch, "move/?next=//example.org/"), {"source": ""})
    assert response.url == address(patch)


def test_a_test_points_name_places_it_unless_it_contradicts(project, patch, send, client):
    send("first.csv", "Point,Chainage,BPN20\nP-01,0+300,60\n")
    far = {"source": "chainage", "station": "0+900", "point": "P1"}
    assert "too far" in words(client.post(address(patch, "move/"), far))
    client.post(address(patch, "move/"), {"source": "point", "point": "p1", "lat": "junk"})
    patch.refresh_from_db()
    assert (patch.test_point.name, patch.distance_m) == ("P-01", pytest.approx(300))
    assert project.test_points.count() == 1


def test_a_run_is_stretched_and_says_by_how_much(project, site, send, client):
    run = send("run.csv", sine_profile(20.2)).tests.get()
    start = {"source": "chainage", "station": "0+100"}
    assert "which way" in words(client.post(address(run, "move/"), start | markers()))
    start["direction"] = "increasing"
    half = markers(("20.2", ""))
    assert "both numbers" in words(client.post(address(run, "move/"), start | half))
    wrong_way = markers(("20.2", "0+080"))
    assert "not increasing" in words(client.post(address(run, "move/"), start | wrong_way))
    typed = start | markers(("20.2", "0+120"), ("", ""))
    assert "1.00 % long" in words(client.post(address(run, "move/"), typed, follow=True))
    first = project.measurements.earliest("from_m")
    assert first.to_m == pytest.approx(100 + 10 / 1.01)
    assert 'value="0+120"' in client.get(address(run, "move/")).text


def test_a_marker_at_a_repeated_station_is_not_guessed(project, send, client):
    create_site(project, "A1", Stationing(1000, 0, (Equation(500, 490),)))
    run = send("run.csv", sine_profile(20)).tests.get()
    typed = {"source": "chainage", "station": "0+480", "direction": "increasing"}
    response = client.post(address(run, "move/"), typed | markers(("15", "0+495")))
    assert "occurs twice" in words(response)


def test_sections_move_to_another_sites_lane(project, site, send, client):
    survey = send("survey.csv", "From,To,MPD (mm)\n100,110,1.0\n110,120,1.2\n").tests.get()
    lane = lane_named(straight_site(project, "A2", start_station_m=50), "L1")
    mixed_up = {"site": site.pk, "lane": lane.pk}
    assert "not a lane of A1" in words(client.post(address(survey, "move/"), mixed_up))
    client.post(address(survey, "move/"), {"lane": lane.pk, "wheel_path": "left"})
    placed = project.measurements.earliest("from_m")
    assert (placed.site.name, placed.lane, placed.from_m) == ("A2", lane, pytest.approx(50))


def test_retracting_needs_a_reason_and_can_be_undone(project, patch, client):
    assert "Say why" in words(client.post(address(patch, "retract/"), {"reason": " "}))
    client.post(address(patch, "retract/"), {"reason": "Damp sand"})
    assert not project.measurements.current().exists()
    client.post(address(patch, "reinstate/"))
    assert project.measurements.current().count() == 1


def test_many_are_changed_only_where_something_was_typed(project, site, send, client):
    send("sheet.csv", "Chainage,MTD (mm),Operator\n0+100,1.1,A\n0+200,1.2,B\n0+300,1.3,C\n")
    first, second, _ = project.tests.order_by("pk")
    typed = {"purpose": "referee", "lane": lane_named(site, "R1").pk}
    client.post(f"/projects/{project.pk}/tests/edit/?id={first.pk}&id={second.pk}", typed)
    assert list(project.tests.order_by("pk").values_list("purpose", "lane__name", "operator")) == [
        ("referee", "R1", "A"),
        ("referee", "R1", "B"),
        ("", None, "C"),
    ]


def test_all_that_match_leaves_out_those_that_came_later(project, send, client):
    send("a.csv", "MTD (mm),Operator\n1.1,Night\n1.2,Day\n")
    url = f"/projects/{project.pk}/tests/retract/?q=night&all={project.tests.first().pk}"
    send("b.csv", "MTD (mm),Operator\n1.3,Night\n")
    client.post(url, {"reason": "Wrong cylinder"})
    assert sorted(each.value for each in project.measurements.current()) == [1.2, 1.3]


@pytest.mark.parametrize("query", ["", "id=x", "id=" + "9" * 30, "all=999&since=junk"])
def test_a_selection_that_cannot_be_read_changes_nothing(project, patch, client, query):
    response = client.post(f"/projects/{project.pk}/tests/retract/?{query}", {"reason": "Why"})
    assert response.status_code == 404
    assert project.measurements.current().exists()


@pytest.mark.parametrize("part", ["edit/", "move/", "retract/", "reinstate/"])
def test_viewers_change_nothing(patch, viewer, stranger, part):
    assert signed_in(viewer).post(address(patch, part)).status_code == 403
    assert signed_in(stranger).post(address(patch, part)).status_code == 404
