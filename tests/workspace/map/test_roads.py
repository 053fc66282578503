import numpy as np
import pytest

from roadqa.accounts.models import Installation
from roadqa.projects.models import Lane, ProjectRole
from roadqa.projects.sites import create_site
from tests.fixtures.people import api_as
from tests.fixtures.roads import GEOD, START, lane_named, north_of_start, straight_site
from workers.geometry.centreline import Centreline
from workers.geometry.stations import Equation, Stationing


def roads(project, user):
    return api_as(user).get(f"/api/v1/projects/{project.pk}/map/roads/")


def drawn_at(line, distance_m, offset_m):
    def at(name):
        return np.interp(distance_m, line["distance_m"], line[name])

    return at("lon") + offset_m * at("right_lon"), at("lat") + offset_m * at("right_lat")


def test_a_long_straight_is_small_and_drawn_within_a_few_centimetres(project, viewer):
    straight_site(project, length_m=100_000)
    line = roads(project, viewer).json()["sites"][0]["line"]
    assert len(line["lon"]) < 200
    for distance_m in (0, 33_333, 99_999):
        _, _, off_m = GEOD.inv(*drawn_at(line, distance_m, 3.5), *north_of_start(distance_m, 3.5))
        assert off_m < 0.05


def test_a_curve_keeps_its_radius_and_width(project, viewer):
    arc = [GEOD.fwd(*START, azimuth, 200)[:2] for azimuth in np.linspace(0, 90, 3000)]
    centreline = Centreline.from_lonlat(arc)
    create_site(project, "Bend", Stationing(centreline.length_m), centreline)
    line = roads(project, viewer).json()["sites"][0]["line"]
    assert len(line["lon"]) < 300
    for distance_m in np.linspace(0, 314, 40):
        _, _, radius_m = GEOD.inv(*START, *drawn_at(line, distance_m, 3.5))
        assert radius_m == pytest.approx(196.5, abs=0.05)


def test_an_outer_lane_follows_the_taper_inside_it(project, site, viewer):
    inner = lane_named(site, "R1")
    Lane.objects.filter(pk=inner.pk).update(widths=[[100, 3.5], [200, 4.5]])
    inner.carriageway.lanes.create(
        name="R2", side="right", direction="increasing", order=2, widths=[[0, 3.0]], from_m=50
    )
    lanes = {lane["name"]: lane for lane in roads(project, viewer).json()["sites"][0]["lanes"]}
    assert lanes["R2"]["distance_m"] == pytest.approx([50, 100, 200, 2000])
    assert lanes["R2"]["left_m"] == [3.5, 3.5, 4.5, 4.5]
    assert lanes["R2"]["right_m"] == [6.5, 6.5, 7.5, 7.5]


def test_a_site_with_only_a_chainage_has_stations_and_no_line(project, viewer):
    create_site(project, "B2", Stationing(900, 1000, (Equation(400, 5000),)))
    (site,) = roads(project, viewer).json()["sites"]
    assert site["line"] is None
    assert site["stations"] == [[0, 400, 1000, 1], [400, 900, 5000, 1]]


def test_there_is_no_basemap_until_an_administrator_turns_one_on(project, viewer, administrator):
    ProjectRole.objects.create(project=project, user=administrator, role="viewer")
    answer = roads(project, viewer).json()
    assert (answer["basemap"], answer["basemap_settings"]) == (None, None)
    Installation(pk=1, basemap=Installation.Basemap.OPENSTREETMAP).save()
    answer = roads(project, administrator).json()
    assert answer["basemap"]["kind"] == "raster"
    assert answer["basemap_settings"]


def test_a_stranger_finds_nothing(project, site, stranger):
    assert roads(project, stranger).status_code == 404


def test_a_long_network_may_come_rough_and_each_site_in_detail(project, viewer):
    def sites(**query):
        address = f"/api/v1/projects/{project.pk}/map/roads/"
        return api_as(viewer).get(address, query).json()["sites"]

    arc = [GEOD.fwd(*START, azimuth, 200)[:2] for azimuth in np.linspace(0, 90, 300)]
    centreline = Centreline.from_lonlat(arc)
    bend = create_site(project, "Bend", Stationing(centreline.length_m), centreline)
    [detailed] = sites(rough=True)
    straight_site(project, length_m=100_000)
    rough = sites(rough=True)[0]
    assert (detailed["is_rough"], rough["is_rough"]) == (False, True)
    assert len(rough["line"]["lon"]) < 10
    for distance_m in np.linspace(0, 314, 40):
        assert GEOD.inv(*START, *drawn_at(rough["line"], distance_m, 0))[2] == pytest.approx(
            200, abs=5
        )
    assert sites(site=bend.pk) == [detailed]
