import codecs
import csv
import io
import json

import pyogrio
import pytest

from roadqa.projects.sites import create_site
from roadqa.results.editing import retract_tests
from roadqa.results.queries import naming
from tests.fixtures.measurements import record, sections, spot
from tests.fixtures.roads import north_of_start
from workers.geometry.stations import Stationing


def features_of(read, **query):
    collection = json.loads(read.get("measurements.geojson", **query).getvalue())
    assert collection["type"] == "FeatureCollection"
    return collection["features"]


def test_geojson_has_every_current_measurement_in_metric(project, site, read, technician):
    project.units = "us"
    project.save()
    create_site(project, "Yard", Stationing(100))
    record(project, spot(9.0))
    retract_tests(project, project.tests.all(), technician, "Wet surface")
    record(
        project,
        sections([1.25], 100, site="A1", lane="R1"),
        spot(1.5, site="A1", station_m=300, offset_m=-2),
        spot(1.75),
        sections([2.0], site="Yard"),
    )
    line, point, *nowhere = features = features_of(read)
    names = ("id", "quantity", "value", "basis", "method")
    assert [{name: each["properties"][name] for name in names} for each in features] == list(
        project.measurements.current().order_by("pk").values(*names)
    )
    assert all(each["id"] == each["properties"]["id"] for each in features)
    assert {each["properties"]["unit"] for each in features} == {"mm"}
    assert line["geometry"] == {
        "type": "LineString",
        "coordinates": [pytest.approx(north_of_start(m, 1.75), abs=1e-7) for m in (100, 110)],
    }
    assert point["geometry"]["coordinates"] == pytest.approx(north_of_start(300, -2), abs=1e-7)
    assert [each["geometry"] for each in nowhere] == [None, None]


def test_gdal_reads_a_file_that_was_sent_in_many_parts(project, site, read, monkeypatch):
    monkeypatch.setattr(naming, "SLAB_ROWS", 3)
    record(project, sections(range(10), name='Run "A"\\\n'))
    parts = list(read.get("measurements.geojson").streaming_content)
    assert len(parts) > 4
    info = pyogrio.read_info(b"".join(parts))
    assert (info["features"], info["geometry_type"]) == (10, "LineString")


def test_an_empty_project_gives_empty_files(read):
    assert features_of(read) == []
    assert read.get("measurements.csv").getvalue().count(b"\r\n") == 1


def test_csv_opens_in_a_spreadsheet_with_its_text_as_text(project, site, read):
    said = {"name": '=1+1,"ö"', "mix": " @SMA", "date": "2026-05-14"}
    record(project, spot(-0.5, station_m=1234.5, offset_m=-2, **said), notes={"mpd_mm": "0.8·x"})
    response = read.get("measurements.csv")
    content = response.getvalue()
    assert content.startswith(codecs.BOM_UTF8)
    assert "ring-road-measurements.csv" in response["Content-Disposition"]
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    expected = {"test_name": '\'=1+1,"ö"', "mix_name": "'@SMA", "conversion": "0.8·x"}
    expected |= {"value": "-0.5", "offset_m": "-2.0", "from_station": "1+234.5", "lane_name": "L1"}
    expected |= {"date": "2026-05-14", "basis": "measured", "wheel_path": ""}
    assert {name: row[name] for name in expected} == expected
