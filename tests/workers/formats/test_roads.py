import io
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyogrio
import pytest
import shapely

from tests.workers.geometry.road.files import (
    alignment,
    landxml,
    length_m,
    line,
    refusal,
    run,
    saved,
)
from workers.contract import InputFile
from workers.formats import road_limits, roads
from workers.geometry.road.spec import SPEC
from workers.refusals import Refusal

# A hundredth of a degree of the equator.
EQUATOR_M = 1113.19491
EQUATOR = [[10, 0], [10.01, 0]]
BRITISH = [[400000, 300000], [400300, 300400]]
KML = (
    '<kml xmlns="http://www.opengis.net/kml/2.2"><Folder><Placemark><name>A1</name><LineString>'
    "<coordinates>\n10, 0, 5\n10.01,0\n</coordinates></LineString></Placemark></Folder></kml>"
)
KML_TRACK = (
    '<kml xmlns:gx="http://www.google.com/kml/ext/2.2"><Placemark><gx:Track>'
    "<gx:coord>10 0 1</gx:coord><gx:coord>10.01 0 1</gx:coord></gx:Track></Placemark></kml>"
)


def geojson(*lines, name="A1", **members):
    geometry = {"type": "MultiLineString", "coordinates": lines}
    feature = {"type": "Feature", "properties": {"Road_Name": name}, "geometry": geometry}
    return json.dumps({"type": "FeatureCollection", "features": [feature], **members})


def gpx(*segments):
    fixes = ("".join(f'<trkpt lon="{lon}" lat="0"/>' for lon in each) for each in segments)
    return f"<gpx><trk>{''.join(f'<trkseg>{each}</trkseg>' for each in fixes)}</trk></gpx>"


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def gis_files(folder, name, coords=BRITISH, crs="EPSG:27700"):
    (folder := folder / "written").mkdir()
    shapes, names = shapely.to_wkb([shapely.LineString(coords)]), [np.array(["A1"], dtype=object)]
    pyogrio.raw.write(folder / name, shapes, names, ["NAME"], geometry_type="LineString", crs=crs)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.geojson", geojson(EQUATOR)),
        ("a.txt", "\ufeff" + json.dumps({"type": "LineString", "coordinates": EQUATOR})),
        ("a.json", geojson([[10, 0, 3], [10.004, 0]], [[10.01, 0], [10.004000000001, 0]])),
        (
            "a.json",
            '{"coordinates": [[10, 0], [10.01, 0]],' + " " * 99_000 + '"type":"LineString"}',
        ),
        ("a.kml", KML),
        ("a.kml", KML_TRACK),
        ("a.kmz", zipped({"doc.kml": KML, "__MACOSX/._doc.kml": "x"})),
        ("a.gpx", gpx([0, 10, 10.005], [], [10.0051, 10.01])),
        ("a.gpx", '<gpx><rte><rtept lon="10" lat="0"/><rtept lon="10.01" lat="0"/></rte></gpx>'),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_lines_in_degrees_are_measured_on_the_ellipsoid(tmp_path, name, content):
    file = saved(tmp_path, name, content)
    assert SPEC.recognise([file]).method == "road"
    assert length_m(file) == pytest.approx(EQUATOR_M, abs=1e-4)


def test_parts_that_do_not_meet_are_offered_apart(tmp_path):
    file = saved(tmp_path, "a.json", geojson(EQUATOR, [[11, 0], [11.02, 0]]))
    assert refusal(file, name="A1").choices == ["A1 (part 1)", "A1 (part 2)"]
    assert length_m(file, name="a1 (part 2)") == pytest.approx(2 * EQUATOR_M)
    assert len(refusal(saved(tmp_path, "a.gpx", gpx([10, 10.01], [10.02, 10.03]))).choices) == 2


def test_grid_coordinates_need_a_system_for_their_unit(tmp_path):
    bare = saved(tmp_path, "a.json", geojson(BRITISH))
    assert (refusal(bare).code, refusal(bare).setting) == ("crs_needed", "crs")
    assert length_m(bare, crs="EPSG:27700") == 500
    assert length_m(bare, crs="EPSG:2965") == pytest.approx(500 * 1200 / 3937)
    legacy = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}
    assert length_m(saved(tmp_path, "b.json", geojson(BRITISH, crs=legacy))) == 500


def test_web_mercator_is_measured_on_the_ground(tmp_path):
    at_60_north = [[0, 8399737.89], [2000, 8399737.89]]
    file = saved(tmp_path, "a.json", geojson(at_60_north))
    assert length_m(file, crs="EPSG:3857") == pytest.approx(1002.52, abs=0.01)


def test_latitude_first_is_named_as_the_cause(tmp_path):
    file = saved(tmp_path, "a.json", geojson([[-41, 174], [-41.01, 174]]))
    assert "other way round" in refusal(file).message


def test_a_shapefile_loose_zipped_or_on_disk(tmp_path):
    parts = gis_files(tmp_path, "a.shp")
    loose = [saved(tmp_path, name.upper(), content) for name, content in parts.items()]
    archive = saved(tmp_path, "a.zip", zipped({f"../gis/{n}": data for n, data in parts.items()}))
    for files in (loose, [archive], [InputFile.at(tmp_path / "written" / "a.shp")]):
        outcome = run(*files)
        assert outcome.values["length_m"] == 500
        assert outcome.inferred == {"name": "A1", "crs": "EPSG:27700"}


def test_a_shapefile_with_parts_missing(tmp_path):
    parts = {name: saved(tmp_path, name, d) for name, d in gis_files(tmp_path, "a.shp").items()}
    assert length_m(parts["a.shp"], parts["a.prj"]) == 500
    assert ".prj" in refusal(parts["a.shp"]).message
    assert refusal(parts["a.dbf"]).code == "missing_shp"


def test_a_shapefile_that_can_only_be_in_degrees(tmp_path):
    content = gis_files(tmp_path, "a.shp", EQUATOR, "EPSG:4326")["a.shp"]
    outcome = run(saved(tmp_path, "a.shp", content))
    assert outcome.values["length_m"] == pytest.approx(EQUATOR_M)
    assert [warning.code for warning in outcome.warnings] == ["crs_inferred"]


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.geojson"])
def test_a_file_cannot_point_at_another(tmp_path, name):
    gis_files(tmp_path, "b.shp")
    source = f"<SrcDataSource>{tmp_path}/written/b.shp</SrcDataSource>"
    text = f'<OGRVRTDataSource><OGRVRTLayer name="b">{source}</OGRVRTLayer></OGRVRTDataSource>'
    assert refusal(saved(tmp_path, name, text)).code == "not_a_centreline"


def test_a_geopackage_is_read_from_plain_tables_only(tmp_path):
    file = saved(tmp_path, "a.gpkg", gis_files(tmp_path, "a.gpkg")["a.gpkg"])
    assert length_m(file) == 500
    with closing(sqlite3.connect(file.path)) as database:
        database.executescript("ALTER TABLE a RENAME TO b; CREATE VIEW a AS SELECT * FROM b")
    assert refusal(file).code == "no_lines"


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.xml", "", "empty_file"),
        ("a.csv", "x,y\n1,2\n", "not_a_centreline"),
        ("a.xml", landxml(""), "no_lines"),
        ("a.json", '{"type": "Feature", "geometry": {"type": "Point"}}', "no_lines"),
        ("a.json", '{"type": "FeatureCollection", "features": [3]}', "damaged_file"),
        ("a.json", '{"type": "Feature", "geometry": ' + "[" * 100_000, "damaged_file"),
        ("a.json", geojson([[1, 2], [None, 3]]), "bad_coordinates"),
        ("a.json", geojson(["12", "34"]), "bad_coordinates"),
        ("a.json", geojson([[0, 0], [80, 0]]), "too_long"),
        ("a.kml", KML.replace("10.01,0", "10,01,0,5"), "bad_coordinates"),
        ("a.zip", zipped({"a.kml": KML})[:-30], "damaged_file"),
    ],
    ids=lambda value: value if len(value) < 18 else "",
)
def test_refusals(tmp_path, name, content, code):
    assert refusal(saved(tmp_path, name, content)).code == code


def test_a_coordinate_system_may_be_named_in_windows_encoding(tmp_path):
    files = gis_files(tmp_path, "a.shp")
    files["a.prj"] = files["a.prj"].replace(b"British_National_Grid", "Réseau".encode("cp1252"))
    assert length_m(saved(tmp_path, "a.zip", zipped(files))) == 500


def test_limits_count_what_a_zip_would_become(tmp_path, monkeypatch):
    too_big = zipped({"a.kml": KML + " " * 2_000_000})
    monkeypatch.setattr(roads, "ZIP_LIMITS", replace(roads.ZIP_LIMITS, unpacked_mb=1))
    assert "Unzipped" in refusal(saved(tmp_path, "a.kmz", too_big)).message
    monkeypatch.setattr(road_limits, "MOST_POINTS", 1)
    assert refusal(saved(tmp_path, "a.kml", KML)).code == "too_large"


@pytest.mark.parametrize("name", ["a.xml", "a.json", "a.kmz", "a.gpx", "a.shp", "a.gpkg"])
def test_cut_files_are_refused_and_garbled_ones_never_crash(tmp_path, name):
    written = {
        "a.xml": landxml(alignment(line("0 0", "9 9"))).encode(),
        "a.json": geojson(EQUATOR).encode(),
        "a.kmz": zipped({"doc.kml": KML}),
        "a.gpx": gpx([10, 10.01]).encode(),
    }
    whole, random = written.get(name) or gis_files(tmp_path, name)[name], np.random.default_rng(0)
    for share in (0.05, 0.5, 0.9):
        cut = saved(tmp_path, name, whole[: int(len(whole) * share)])
        assert refusal(cut).code in ("damaged_file", "not_a_centreline")
    for _ in range(30):
        garbled = np.frombuffer(whole, np.uint8).copy()
        garbled[random.integers(len(whole), size=2)] = random.integers(256, size=2)
        file = saved(tmp_path, name, garbled.tobytes())
        SPEC.recognise([file])
        try:
            assert length_m(file, crs="EPSG:27700" if name == "a.shp" else None) > 0
        except Refusal:
            continue
