import csv
import json

import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Geod

from tests.outside_data import outside
from tests.workers.geometry.road.files import (
    alignment,
    landxml,
    length_m,
    line,
    read_alignments,
    refusal,
    run,
    saved,
)
from workers.contract import InputFile
from workers.geometry.alignment import Alignment, plausible_crs
from workers.geometry.road.method import list_alignments
from workers.geometry.stations import parse_station

US_FOOT_M = 1200 / 3937
M3, STN02 = "m3/M3_RS-CL.tg.xml", "stn02/Alignment_STN02.xml"


def real(name):
    return InputFile.at(outside(f"roads/{name}"))


def table(name):
    return list(csv.reader(outside(f"roads/stn02/{name}.csv").read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("file", "name", "expected_m"),
    [
        (M3, None, 1266.246),
        ("m3/Y10_RS-CL.tg.xml", None, 37.340),
        ("indot/twin_branch.xml", None, 2796.679 * US_FOOT_M),
        ("aplitop_1.xml", None, 507.067),
        (STN02, None, 1458.595),
        ("landxml_road_sample.xml", None, 2455.4976 * 0.3048),
        ("provi_eleven.xml", "A50068A", 17765.138),
        ("provi_eleven.xml", "A50034A", 14028.834 - 82.489),
        ("SugarGroveRd.xml", "Sugar Grove Road", 4731.9875 * 0.3048),
    ],
)
def test_lengths_of_real_designs(file, name, expected_m):
    assert length_m(real(file), name=name) == pytest.approx(expected_m, abs=0.001)


def test_m3_starts_where_it_should():
    first = run(real(M3)).rows[0]
    assert (first["lon"], first["lat"]) == pytest.approx((21.5616, 61.1520), abs=5e-5)


def test_a_wrong_stated_length_is_reported():
    [warning] = run(real("provi_eleven.xml"), name="A50034A").warnings
    assert "14028.834" in warning.message


def test_curves_with_only_a_pi_lead_back_to_the_origin_of_the_local_grid():
    first = run(real("SugarGroveRd.xml"), name="Sugar Grove Road").rows[0]
    assert (first["easting"], first["northing"]) == pytest.approx((0, 0), abs=0.01)


def test_stn02_matches_its_stationing_and_signal_tables():
    stationing = read_alignments([real(STN02)])[0].stationing
    by_pace = [float(row[2]) for row in table("Alignment_stationing_values_by_pace")[-30:]]
    assert stationing.ticks(50)[1].tolist() == by_pace
    signals = zip(table("Signals_positions"), table("Signals_stationing_values"), strict=True)
    for position, station in list(signals)[1:]:
        found = stationing.distances_at(parse_station(station[2]))
        assert found == pytest.approx([float(position[2])], abs=0.001)


def test_stn02_rows_hold_every_element():
    rows = run(real(STN02)).rows
    spans = table("Alignment_stationing_values_by_segment_type")[1:]
    for span, element in zip(spans, table("Alignment_horizontal")[1:], strict=True):
        start, end = (min(rows, key=lambda r: abs(r["station"] - float(s))) for s in span[2:4])
        found = start["station"], end["station"], start["easting"], start["northing"]
        assert found == pytest.approx(list(map(float, span[2:4] + element[3:5])), abs=0.001)


@pytest.mark.parametrize(
    ("name", "unit_m"), [("shapefile/streets.shp", US_FOOT_M), ("nztm_tracks.gpkg", 1)]
)
def test_no_length_is_lost_from_a_network(name, unit_m):
    shapes = shapely.from_wkb(pyogrio.raw.read(real(name).path)[2])
    lengths = [each.length_m for each in read_alignments([real(name)])]
    assert sum(lengths) == pytest.approx(shapely.length(shapes).sum() * unit_m, abs=0.01)
    assert min(lengths) > 0.01


@pytest.mark.parametrize(
    "name", ["around-visnjan-with-car", "cerknicko-without-times", "track-with-empty-segment"]
)
def test_gpx_lengths_match_gdals_reading(name):
    path = outside(f"tracks/gpx/{name}.gpx")
    tracks = shapely.from_wkb(pyogrio.raw.read(path, layer="tracks")[2])
    parts = [part for part in shapely.get_parts(tracks) if not part.is_empty]
    expected = list(map(Geod(ellps="WGS84").geometry_length, parts))
    found = [each.length_m for each in read_alignments([InputFile.at(path)])]
    assert found == pytest.approx(expected, abs=0.001)


def test_asks_which_alignment():
    asked = refusal(real("provi_eleven.xml"))
    assert (asked.code, asked.setting, len(asked.choices)) == ("several_alignments", "name", 11)
    assert refusal(real(M3), name="M4").choices == ["M3_RS - CL"]


def test_lists_broken_alignments_beside_good_ones():
    outcome = list_alignments([real("SugarGroveRd.xml")])
    assert [bool(row["refusal"]) for row in outcome.rows] == [False, True, True]
    assert len(json.loads(outcome.artefacts["alignments.json"]())) == 1


@pytest.mark.parametrize("name", [M3, STN02, "nztm_tracks.gpkg"])
def test_an_alignment_survives_json(name):
    given = read_alignments([real(name)])[0]
    again = Alignment.from_json(json.loads(json.dumps(given.as_json())))
    assert (again.stationing, again.crs, again.unit) == (given.stationing, given.crs, given.unit)
    np.testing.assert_allclose([again.x, again.y], [given.x, given.y], rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("unit", "easting", "crs"),
    [
        ("meter", 100_000, "EPSG:2965"),
        ("USSurveyFoot", 328_083.333, "EPSG:26973"),
        ("foot", 328_083.333, "EPSG:2965"),
    ],
)
def test_the_files_unit_is_converted_to_the_grids(tmp_path, unit, easting, crs):
    """Indiana East has its central meridian, 85° 40′ W, at an easting of 100 km."""
    text = landxml(alignment(line(f"{5 * easting} {easting}", f"{5.01 * easting} {easting}")), unit)
    first = run(saved(tmp_path, "a.xml", text), crs=crs).rows[0]
    assert first["lon"] == pytest.approx(-85 - 40 / 60, abs=1e-8)


@pytest.mark.parametrize(
    ("crs", "code"),
    [("2193", "outside_crs_area"), ("4326", "outside_crs_area"), ("3857", "crs_distorts")],
)
def test_refuses_a_system_that_does_not_fit(crs, code):
    assert refusal(real(STN02), crs=crs).code == code


def test_a_wrong_system_in_the_file_still_leaves_a_length(tmp_path):
    wrong = '<CoordinateSystem epsgCode="2193"/>'
    text = landxml(alignment(line("300000 400000", "300100 400000")), extra=wrong)
    file = saved(tmp_path, "a.xml", text)
    outcome = run(file)
    assert (outcome.values["length_m"], outcome.warnings[0].code) == (100, "crs_ignored")
    assert "lon" not in outcome.rows[0]
    assert run(file, crs=27700).warnings == []


def test_suggests_the_grid_from_a_nearby_place():
    assert plausible_crs(read_alignments([real(M3)])[0], (21.5, 61.1))[0][0] == "EPSG:3875"
