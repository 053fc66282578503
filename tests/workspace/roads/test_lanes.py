import pytest

from roadqa.projects.models import Project
from roadqa.projects.road import road_of
from roadqa.workspace.roads.chainage import StatedEquation
from roadqa.workspace.roads.sites import edit_site
from tests.fixtures.people import signed_in
from tests.fixtures.roads import lane_named, straight_site
from tests.workspace.roads.test_sites import rows

LANE = {"name": "Bus", "kind": "lane", "side": "right", "direction": "increasing"}
UP, DOWN = "increasing", "decreasing"


def across(site, distance_m=0):
    """Each lane's edges and direction."""
    site.refresh_from_db()
    road = road_of(site)
    return {
        lane.name: (*road.cross_section.edges(pk, distance_m), lane.direction)
        for pk, lane in road.lanes.items()
    }


@pytest.mark.parametrize(
    ("traffic", "layout", "expected"),
    [
        ("left", {"kind": "two_way"}, {"L1": (-3, 0, UP), "R1": (0, 3, DOWN)}),
        ("right", {"kind": "one_way"}, {"R1": (-1.5, 1.5, UP)}),
        (
            "right",
            {"kind": "one_way", "lanes": 2, "shoulder_width_m": 1},
            {"LS": (-4, -3, UP), "R1": (-3, 0, UP), "R2": (0, 3, UP), "RS": (3, 4, UP)},
        ),
        ("right", {"kind": "one_way", "line_position": "right_edge"}, {"L1": (-3, 0, UP)}),
        (
            "right",
            {"kind": "dual", "median_m": 4, "shoulder_width_m": 2, "inner_shoulder_width_m": 1},
            {"LS": (-8, -6, DOWN), "L1": (-6, -3, DOWN), "LIS": (-3, -2, DOWN)}
            | {"RIS": (2, 3, UP), "R1": (3, 6, UP), "RS": (6, 8, UP)},
        ),
    ],
)
def test_presets(api, site, traffic, layout, expected):
    Project.objects.update(traffic=traffic)
    response = api("post", f"sites/{site.pk}/layout/", {"lane_width_m": 3, **layout})
    assert len(response.json()["carriageways"]) == (2 if layout["kind"] == "dual" else 1)
    assert across(site) == expected


def test_a_preset_keeps_tests_in_their_lanes_or_is_refused(api, site, sheet):
    (test,) = sheet("Chainage,Lane", "0+400,L1")
    refused = api("post", f"sites/{site.pk}/layout/", {"kind": "one_way"})
    assert "L1, which has 1 test" in refused.json()["error"]["message"]
    api("post", f"sites/{site.pk}/layout/", {"kind": "dual", "median_m": 4})
    value = test.measurements.get()
    assert value.lane.name == "L1"
    assert road_of(value.site).centreline.locate(value.lon, value.lat)[1] == pytest.approx(-3.75)
    way = f"sites/{site.pk}/carriageways/{value.lane.carriageway_id}/"
    assert api("delete", way).json()["error"]["code"] == "lane_in_use"


@pytest.mark.parametrize(("answer", "heir"), [("move_to={}", "R1"), ("leave_without=true", None)])
def test_removing_a_lane_asks_where_its_tests_go(api, site, sheet, answer, heir):
    (test,) = sheet("Chainage,Lane,Test point", "0+400,L1,P1")
    url = f"sites/{site.pk}/lanes/{lane_named(site, 'L1').pk}/"
    assert "1 test and 1 test point" in api("delete", url).json()["error"]["message"]
    assert api("delete", f"{url}?{answer.format(lane_named(site, 'R1').pk)}").status_code == 204
    assert test.measurements.values_list("lane__name", "from_m").get() == (heir, 400)
    assert test.history.get().fields == {"lane": ["L1", heir]}


def test_a_lane_put_inside_pushes_the_others_out(api, site):
    body = LANE | {"order": 1, "from_m": 100, "to_m": 500, "widths": [[200, 3], [100, 0]]}
    lane = api("post", f"sites/{site.pk}/lanes/", body).json()
    assert [across(site, m)["R1"][0] for m in (50, 150, 300)] == [0, 1.5, 3]
    api("patch", f"sites/{site.pk}/lanes/{lane['id']}/", {"order": 2})
    assert across(site, 300)["Bus"] == (3.5, 6.5, UP)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"name": "r1"}, "name"),
        ({"widths": [[0, 350]]}, "widths"),
        ({"widths": [[0, 3], [0, 4]]}, "widths"),
        ({"from_m": 500, "to_m": 100}, "to_m"),
        ({"from_m": 2500}, "to_m"),
        ({"carriageway": 10**30}, "carriageway"),
    ],
)
def test_a_bad_lane_names_its_field(api, site, change, field):
    response = api("post", f"sites/{site.pk}/lanes/", LANE | {"widths": [[0, 3]]} | change)
    assert list(response.json()["error"]["fields"]) == [field]


def test_lanes_of_another_site_are_out_of_reach(api, project, site):
    other = lane_named(straight_site(project, "A2"), "R1")
    assert api("delete", f"sites/{site.pk}/lanes/{other.pk}/").status_code == 404
    own = f"sites/{site.pk}/lanes/{lane_named(site, 'R1').pk}/"
    assert api("delete", f"{own}?move_to={other.pk}").status_code == 400
    assert api("patch", own, {"carriageway": other.carriageway_id}).status_code == 400


def test_the_lane_form_asks_which_of_two_stations(project, site, manager):
    edit_site(site, manager, equations=[StatedEquation(500, 400)])
    client, lanes = signed_in(manager), f"/projects/{project.pk}/road/sites/{site.pk}/lanes/"
    typed = LANE | {"carriageway": site.carriageways.get().pk} | rows("widths", {"width_m": "3"})
    assert "0+450 #2" in client.post(f"{lanes}new/", typed | {"from_m": "0+450"}).text
    client.post(f"{lanes}new/", typed | {"from_m": "0+450 #2"})
    lane = lane_named(site, "Bus")
    assert (lane.from_m, lane.order) == (550, 2)
    assert 'value="0+450 #2"' in client.get(f"{lanes}{lane.pk}/").text
