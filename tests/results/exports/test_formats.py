import csv
import io
import json
import os
import shutil
import subprocess

import pyogrio.raw
import pytest
import shapely
from python_calamine import load_workbook

from roadqa.results.exports import workbook
from roadqa.results.queries import naming
from tests.fixtures.measurements import record, sections, spot

# On UTM zone 32's central meridian, the easting is 500,000 m by definition.
MERIDIAN = {"longitude": 9.0, "latitude": 50.0}
UTM = "EPSG:32632"


@pytest.fixture
def measured(project, site, monkeypatch):
    monkeypatch.setattr(naming, "SLAB_ROWS", 2)
    run = sections([1.1, 1.2, 1.3], 100, site="A1", lane="R1", date="2026-05-14", name="Łódź 道路")
    record(project, spot(1.5, name="=1+1", **MERIDIAN), run, spot(1.75, name="{=SUM(A1)}"))


@pytest.fixture
def geopackage(measured, read, tmp_path):
    path = tmp_path / "measurements.gpkg"
    path.write_bytes(read.get("measurements.gpkg", crs=UTM).getvalue())
    return path


def test_ogrinfo_opens_the_geopackage_in_the_chosen_system(geopackage):
    if not shutil.which("ogrinfo"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ogrinfo is not on the PATH")
    said = subprocess.run(
        ["ogrinfo", "-al", geopackage], capture_output=True, text=True, check=True
    )
    assert said.stderr == ""
    assert said.stdout.count('ID["EPSG",32632]]') == 2
    for part in (
        "POINT (500000.0 ",
        "Łódź 道路",
        "date (Date) = 2026/05/14",
        "basis (String) = measured",
    ):
        assert part in said.stdout


def test_a_geopackage_holds_each_value_once_at_its_true_length(geopackage):
    layers = {
        name: pyogrio.raw.read(geopackage, layer=name, columns=["value"])
        for name, _ in pyogrio.list_layers(geopackage)
    }
    values = {name: layer[3][0].tolist() for name, layer in layers.items()}
    assert values == {"points": [1.5], "lines": [1.1, 1.2, 1.3], "unplaced": [1.75]}
    lengths_m = shapely.length(shapely.from_wkb(layers["lines"][2]))
    assert lengths_m == pytest.approx(10 * 0.9996, abs=0.003)


def test_an_empty_geopackage_still_opens(read, tmp_path):
    (tmp_path / "none.gpkg").write_bytes(read.get("measurements.gpkg").getvalue())
    assert pyogrio.read_info(tmp_path / "none.gpkg")["features"] == 0


def test_a_workbook_keeps_text_as_text(measured, read):
    book = load_workbook(io.BytesIO(read.get("measurements.xlsx").getvalue()))
    headings, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    columns = dict(zip(headings, zip(*rows, strict=True), strict=True))
    assert columns["test_name"] == ("=1+1", *["Łódź 道路"] * 3, "{=SUM(A1)}")
    assert (columns["value"][1], columns["from_station"][1]) == (1.1, "0+100.0")


def test_csv_and_geojson_take_the_system_too(measured, read):
    text = read.get("measurements.csv", crs="32632").getvalue().decode("utf-8-sig")
    first, *_, unplaced = csv.DictReader(io.StringIO(text))
    assert (float(first["x"]), first["crs"], unplaced["x"]) == (500_000, UTM, "")
    collection = json.loads(read.get("measurements.geojson", crs=UTM).getvalue())
    assert collection["crs"]["properties"]["name"] == "urn:ogc:def:crs:EPSG::32632"
    assert collection["features"][0]["geometry"]["coordinates"][0] == 500_000


@pytest.mark.parametrize(("crs", "code"), [("EPSG:2263", "outside_crs_area"), ("x", "unknown_crs")])
def test_a_wrong_system_is_refused_before_anything_is_sent(measured, read, crs, code):
    assert read.get("measurements.gpkg", crs=crs, check="yes").json()["error"]["code"] == code


def test_too_long_a_workbook_points_to_csv(measured, read, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 4)
    assert "download CSV" in read.get("measurements.xlsx").json()["error"]["message"]


def test_the_list_of_tests_exports_what_its_filter_shows(measured, read):
    features = json.loads(read.get("tests.geojson", q="道路").getvalue())["features"]
    assert [each["properties"]["value"] for each in features] == [1.1, 1.2, 1.3]
