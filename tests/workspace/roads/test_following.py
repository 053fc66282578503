"""Where tests end up when the road arrives, changes or goes."""

import pytest
from django.urls import reverse

from roadqa.jobs.models import Event, Job
from roadqa.jobs.queue import cancel
from roadqa.projects.road import road_of
from roadqa.results.editing import move_tests
from roadqa.results.models import Change
from roadqa.workspace.roads import changes
from roadqa.workspace.roads.lanes import save_lane
from roadqa.workspace.roads.sites import add_site, delete_site, edit_site, redraw_site
from tests.fixtures.people import signed_in
from tests.fixtures.results import sine_profile
from tests.fixtures.roads import lane_named, north_of_start
from workers.refusals import NeedsAnswer, Refusal


def line(from_m=0, to_m=2000, offset_m=0):
    return [north_of_start(from_m, offset_m), north_of_start(to_m, offset_m)]


def fix(distance_m, offset_m):
    lon, lat = north_of_start(distance_m, offset_m)
    return f"{lat:.9f},{lon:.9f}"


def spot(test):
    """The lane, distance and coordinates of its measurement."""
    value = test.measurements.current().first()
    return value.lane and value.lane.name, value.from_m, (value.lon, value.lat)


def at(lane, distance_m, north_m, east_m):
    distance_m = pytest.approx(distance_m, abs=0.01)
    return lane, distance_m, pytest.approx(north_of_start(north_m, east_m), abs=1e-7)


def test_a_new_line_keeps_fixes_and_clicks_on_the_ground_and_chainages_at_their_station(
    project, site, manager, sheet
):
    by_gps, clicked = sheet("Latitude,Longitude", fix(500, 2), fix(900, 0))
    lon, lat = north_of_start(600, 1)
    move_tests(project, [clicked], manager, source="click", lon=lon, lat=lat)
    (typed,) = sheet("Chainage,Lane", "0+500,R1")
    revision = site.revision

    redraw_site(site, manager, line(100, 2000))

    assert spot(by_gps) == at(None, 400, 500, 2)
    assert spot(clicked) == at("R1", 500, 600, 1)
    assert spot(typed) == at("R1", 500, 600, 1.75)
    assert project.sites.get().revision != revision
    assert Event.objects.filter(topic="sites").exists()


def test_tests_that_came_first_are_placed_when_the_road_arrives(project, manager, sheet, send):
    (by_gps,) = sheet("Latitude,Longitude", fix(500, 2))
    (bare,) = sheet("Chainage", "0+300")
    named, elsewhere = sheet("Road,Chainage,Lane", "a-1,0+400,L1", "B7,0+400,L1")
    details = {"station": "0+700", "lane": "L1"}
    run = send("run.csv", sine_profile(1), details=details).tests.get()

    add_site(project, manager, "A1", coordinates=line())

    assert spot(by_gps) == at(None, 500, 500, 2)
    assert spot(bare) == at(None, 300, 300, 0)
    assert spot(named) == at("L1", 400, 400, -1.75)
    assert spot(run)[:2] == ("L1", pytest.approx(699, abs=0.01))
    assert spot(elsewhere) == (None, None, (None, None))
    add_site(project, manager, "B7", coordinates=line(offset_m=200))
    assert spot(elsewhere)[:2] == ("L1", 400)


def test_a_test_point_that_came_first_takes_its_tests_along(project, manager, sheet):
    sheet("Test point,Road,Chainage,Lane", "P1,A1,0+400,R1")
    (follower,) = sheet("Test point", "p-01")
    add_site(project, manager, "A1", coordinates=line())
    assert spot(follower) == at("R1", 400, 400, 1.75)


def test_a_fix_goes_to_a_nearer_site_unless_a_person_chose(project, site, manager, sheet):
    filed, chosen = sheet("Latitude,Longitude", fix(500, 40), fix(600, 40))
    move_tests(project, [chosen], manager, lane=lane_named(site, "R1"))
    ramp = add_site(project, manager, "Ramp", coordinates=line(400, 800, offset_m=41))
    assert (filed.measurements.get().site, chosen.measurements.get().site) == (ramp, site)


def test_a_lane_added_later_takes_the_tests_that_named_it(site, manager, sheet):
    (test,) = sheet("Chainage,Lane", "0+400,Bus lane")
    lane = lane_named(site, "R1")
    lane.pk = None
    save_lane(site, lane, manager, name="Bus", order=2)
    assert spot(test) == at("Bus", 400, 400, 5.25)


def test_a_deleted_site_leaves_its_tests_for_its_successor(project, site, manager, sheet):
    (test,) = sheet("Chainage,Lane,Test point", "0+400,R1,P1")
    add_site(project, manager, "Other", 0, 5000)
    delete_site(site, manager)
    assert spot(test) == (None, None, (None, None))
    assert project.test_points.get().site is None
    deletion = Change.objects.get(test=test, reason="The site A1 was deleted.")
    assert (deletion.fields, deletion.made_by) == ({"site": ["A1", None]}, manager)
    add_site(project, manager, "A1", coordinates=line())
    assert spot(test) == at("R1", 400, 400, 1.75)


def test_lanes_keep_their_stations_even_off_the_site(site, manager):
    shape = {"from_m": 100, "to_m": 300, "widths": [[100, 0], [150, 3]]}
    lane = save_lane(site, lane_named(site, "R1"), manager, **shape)
    for start_m in (-50, 12_000, 0):
        edit_site(site, manager, start_station_m=start_m)
        lane.refresh_from_db()
        assert (lane.from_m, lane.to_m) == (100 - start_m, 300 - start_m)
        assert lane.widths == [[100 - start_m, 0], [150 - start_m, 3]]


def test_a_line_of_another_length_than_stated_is_asked_about(project, manager, sheet):
    site = add_site(project, manager, "A1", 1000, 3000)
    (middle,) = sheet("Chainage", "2+000")
    with pytest.raises(NeedsAnswer, match=r"1,980\.00 m long.*2,000\.00 m"):
        redraw_site(site, manager, line(0, 1980))
    with pytest.raises(Refusal, match="over 10%"):
        redraw_site(site, manager, line(0, 1500), keep_length=True)

    redraw_site(site, manager, line(0, 1980), keep_length=True)
    assert (site.length_m, spot(middle)) == (2000, at(None, 1000, 990, 0))
    assert road_of(site).centreline.locate(*north_of_start(495, 3)) == pytest.approx(
        (500, 3), abs=0.01
    )
    with pytest.raises(NeedsAnswer):
        redraw_site(site, manager, line(0, 1981))

    redraw_site(site, manager, line(0, 1980), keep_length=False)
    assert (site.length_m, spot(middle)) == (pytest.approx(1980), at(None, 1000, 1000, 0))


def test_many_measurements_follow_in_a_job_that_can_be_resumed(
    project, site, manager, sheet, run_jobs, monkeypatch
):
    monkeypatch.setattr(changes, "MOST_MEASUREMENTS_AT_ONCE", 1)
    monkeypatch.setattr(changes, "TESTS_PER_STEP", 1)
    tests = sheet("Chainage", "0+400", "0+500")
    edit_site(site, manager, start_station_m=100)
    assert [spot(test)[1] for test in tests] == [400, 500]

    cancel(Job.objects.get(kind=changes.FOLLOW_JOB))
    client, road = signed_in(manager), f"/projects/{project.pk}/road/"
    assert "Finish placing them" in client.get(road).text
    client.post(f"{road}resume/")
    run_jobs()
    assert [spot(test)[1] for test in tests] == [300, 400]


def test_a_sites_page_fetches_its_counts_when_results_change(project, site, manager, send):
    client, url = signed_in(manager), reverse("site", args=(project.pk, site.pk))
    lane = f"lane-tests-{lane_named(site, 'R1').pk}"
    [refresher] = [line for line in client.get(url).text.splitlines() if "#site-tests" in line]
    assert "live:results" in refresher
    assert f"#{lane}" in refresher
    send("patch.csv", "Point,Chainage,Lane,MTD (mm)\nA,0+100,R1,1.1\nB,0+200,L1,1.2\n")
    page = client.get(url).text
    assert 'id="site-tests">2<' in page
    assert f'id="{lane}">1<' in page
