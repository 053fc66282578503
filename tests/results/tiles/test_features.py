import numpy as np
import pytest
import shapely

from roadqa.projects.sites import create_site
from roadqa.results.editing import retract_tests
from roadqa.results.tiles import features
from tests.fixtures.measurements import degrees, record, sections, spot, tile_at
from tests.fixtures.roads import GEOD, START, lane_named, north_of_start
from workers.contract import Basis
from workers.geometry.centreline import Centreline
from workers.geometry.stations import Stationing

RADIUS_M = 300


def tile_on_road(zoom, distance_m, offset_m=0.0):
    return tile_at(zoom, *north_of_start(distance_m, offset_m))


def site_along(project, points):
    line = Centreline.from_lonlat(points)
    return create_site(project, "Bend", Stationing(line.length_m), line)


def on_circle(azimuth, radius_m=RADIUS_M):
    return GEOD.fwd(*START, azimuth, radius_m)[:2]


def test_zoomed_in_each_section_is_itself(project, site, read):
    record(project, sections([1.1, 1.2], 100, lane="R1", wheel_path="right", date="2026-05-14"))
    tile = tile_on_road(17, 110)
    first, second = read.tile(tile)["lines"]
    for vertex, distance_m in zip(first.pop("at"), (100, 110), strict=True):
        assert GEOD.inv(*degrees(tile, vertex), *north_of_start(distance_m, 2.625))[2] < 0.05
    assert first == {
        **{"quantity": "mpd_mm", "method": "readings", "basis": "measured", "count": 1},
        **{"value": 1.1, "min": 1.1, "max": 1.1, "test": project.tests.get().pk},
        **{"site": site.pk, "lane": lane_named(site, "R1").pk, "wheel_path": "right", "side": 1},
        **{"from_m": 100, "to_m": 110, "offset_m": 2.6, "date": "2026-05-14"},
    }
    assert second["value"] == 1.2


def test_a_long_section_follows_its_lane_round_a_curve_through_every_tile(project, read):
    """Clockwise, so the right-hand lane is on the inside."""
    site = site_along(project, [on_circle(azimuth) for azimuth in np.arange(0, 180.1, 0.5)])
    record(project, sections([1.0], 0, site.length_m, lane="R1"))
    drawn_m = 0
    for tile in {tile_at(18, *on_circle(a / 4, RADIUS_M - 1.75)) for a in range(721)}:
        for line in read.tile(tile)["lines"]:
            inside = shapely.LineString(line["at"]).intersection(shapely.box(0, 0, 4096, 4096))
            lons, lats = zip(*(degrees(tile, vertex) for vertex in inside.coords), strict=True)
            drawn_m += GEOD.line_length(lons, lats)
            radii_m = [GEOD.inv(*START, *point)[2] for point in zip(lons, lats, strict=True)]
            assert radii_m == pytest.approx([RADIUS_M - 1.75] * len(radii_m), abs=0.05)
    assert drawn_m == pytest.approx(np.pi * (RADIUS_M - 1.75), abs=0.3)


def test_a_section_follows_a_lane_that_widens(project, site, read):
    lane = lane_named(site, "R1")
    lane.widths = [[0, 3], [55, 3], [60, 7]]
    lane.save()
    record(project, sections([1.0], 50, 20, lane="R1"))
    tile = tile_on_road(17, 60)
    (line,) = read.tile(tile)["lines"]
    for vertex, place in zip(line["at"], [(50, 1.5), (55, 1.5), (60, 3.5), (70, 3.5)], strict=True):
        assert GEOD.inv(*degrees(tile, vertex), *north_of_start(*place))[2] < 0.05


@pytest.mark.parametrize("zoom", [0, 6, 10, 13])
def test_merging_leaves_no_gap_and_keeps_a_small_defect(project, site, read, zoom):
    depths = np.ones(900)
    depths[437] = 0.2
    record(project, sections(depths, 0, 1, lane="R1"))
    found = read.tile(tile_on_road(zoom, 500))
    pieces = sorted(found["dots"] or found["lines"], key=lambda piece: piece["from_m"])
    assert len(pieces) <= 32
    assert [piece["from_m"] for piece in pieces] + [900] == [0] + [p["to_m"] for p in pieces]
    assert sum(piece["count"] for piece in pieces) == 900
    (defect,) = (piece for piece in pieces if piece["min"] == 0.2)
    assert defect["from_m"] <= 437 < defect["to_m"]
    assert defect["value"] == pytest.approx(1 - 0.8 / defect["count"])


def test_a_piece_on_an_edge_is_the_same_in_both_tiles(project, site, read):
    record(project, sections(np.linspace(0, 1, 2000), 0, 1, lane="R1"))
    zoom, x, y = tile_on_road(15, 100)
    south, north = (
        {line["from_m"]: line["value"] for line in read.tile((zoom, x, row))["lines"]}
        for row in (y, y - 1)
    )
    shared = south.keys() & north.keys()
    assert shared
    assert [south[start] for start in shared] == [north[start] for start in shared]


def test_a_short_run_is_a_dot_until_it_can_be_seen(project, site, read):
    record(project, sections([1.3], 700, 2, lane="R1"))
    for zoom in (2, 9, 15):
        (dot,) = read.tile(tile_on_road(zoom, 701))["dots"]
        assert (dot["value"], dot["test"]) == (1.3, project.tests.get().pk)
    close = read.tile(tile_on_road(20, 701, 1.75))
    assert (len(close["lines"]), close["dots"]) == (1, [])


def test_methods_and_bases_are_never_pooled(project, site, read):
    for value, options in enumerate([{}, {"method": "profile"}, {"basis": Basis.INDICATIVE}]):
        record(project, sections([value] * 50), spot(value, station_m=250), **options)
    found = read.tile(tile_on_road(11, 250))
    for layer in ("lines", "points"):
        assert {(each["method"], each["basis"], each["value"]) for each in found[layer]} == {
            ("readings", "measured", 0),
            ("profile", "measured", 1),
            ("readings", "indicative", 2),
        }


def test_zoomed_out_the_sides_stay_apart_and_lengths_weigh_in(project, site, read):
    record(
        project,
        sections([1.0], 0, 30, lane="R1", wheel_path="left"),
        sections([2.0], 0, 10, lane="R1", wheel_path="right"),
        sections([5.0], 0, 30, lane="L1"),
    )
    by_side = {dot["side"]: dot for dot in read.tile(tile_on_road(10, 15))["dots"]}
    assert (by_side[1]["value"], by_side[-1]["value"]) == (1.25, 5)
    assert not {"test", "wheel_path"} & set(by_side[1])


def test_the_newest_pass_is_drawn_last_and_a_crowded_tile_is_merged(
    project, site, read, monkeypatch
):
    record(project, sections([2.0], date="2026-06-01"), sections([1.0], date="2025-06-01"))
    assert [line["value"] for line in read.tile(tile_on_road(17, 5))["lines"]] == [1, 2]
    monkeypatch.setattr(features, "MOST_LINES", 1)
    assert [line["value"] for line in read.tile(tile_on_road(17, 5), anew=1)["lines"]] == [1.5]


def test_fixes_with_no_site_are_drawn_and_a_cluster_leads_to_its_tests(project, read):
    fixes = [north_of_start(distance_m) for distance_m in (0, 20, 9000)]
    record(project, *(spot(n, longitude=lon, latitude=lat) for n, (lon, lat) in enumerate(fixes)))
    tile = tile_at(18, *fixes[2])
    (alone,) = read.tile(tile)["points"]
    assert GEOD.inv(*degrees(tile, alone["at"]), *fixes[2])[2] < 0.05
    (cluster,) = (it for it in read.tile(tile_at(8, *START))["points"] if "test" not in it)
    box = [cluster[side] for side in ("west", "south", "east", "north")]
    assert [row["value"] for row in read.rows(bbox=box)] == [0, 1]


def test_a_road_over_the_180th_meridian_is_drawn_on_both_sides(project, read):
    site = site_along(project, [(179.999, -16.8), (-179.999, -16.8)])
    record(project, sections([1.0], 0, site.length_m))
    for lon, ends in ((179.9995, (179.999, 180)), (-179.9995, (-180, -179.999))):
        tile = tile_at(15, lon, -16.8)
        (line,) = read.tile(tile)["lines"]
        drawn = [degrees(tile, line["at"][end])[0] for end in (0, -1)]
        assert drawn == pytest.approx(ends, abs=0.0004)


def test_what_has_no_coordinates_or_was_retracted_leaves_a_tile_empty(project, technician, read):
    create_site(project, "A1", Stationing(500))
    record(project, sections([1.0]), spot(1.0), spot(1.0, longitude=10, latitude=50))
    assert len(read.tile((0, 0, 0))["points"]) == 1
    retract_tests(project, project.tests.exclude(lon=None), technician, "Wrong road")
    assert read.get("tiles/0/0/0.mvt").status_code == 204


@pytest.mark.parametrize("tile", ["1/2/0", "3/0/8", "25/0/0", f"{10**30}/0/0"])
def test_a_tile_off_the_grid_is_not_found(read, tile):
    assert read.get(f"tiles/{tile}.mvt").status_code == 404


def test_a_point_on_a_road_has_the_road_s_bearing(project, read):
    """Clockwise round a circle, the road heads 90° on from the radius."""
    site_along(project, [on_circle(azimuth) for azimuth in np.arange(0, 180.1, 0.5)])
    record(project, spot(1.0, station_m=RADIUS_M * np.pi / 3, offset_m=2))
    (point,) = read.tile(tile_at(16, *on_circle(60, RADIUS_M - 2)))["points"]
    assert (point["bearing"], point["offset_m"]) == (pytest.approx(150, abs=1), 2)
