import json
from dataclasses import replace

import pytest

from roadqa.results.derived import PROVIDERS, Derived
from roadqa.results.findings import Value
from tests.fixtures.measurements import finding, record, sections, tile_at
from tests.fixtures.roads import north_of_start
from workers.contract import Quantity

SQUARE = Derived(
    quantity=Quantity("square", "Square of depth", "Square", "mm²", 1),
    base="mpd_mm",
    methods=("profile", "scan"),
    valid=(1, 3),
    estimate=lambda depth: (depth**2, depth**2 - 1, depth**2 + 2),
    version="1",
    note="Squared",
)


@pytest.fixture
def offer(monkeypatch):
    return lambda derived: monkeypatch.setitem(PROVIDERS, "square", lambda project: derived)


@pytest.fixture
def run(project, site, offer):
    offer(SQUARE)
    record(project, sections([0.5, 1, 3, 4] * 60, step_m=1), method="profile")
    record(project, sections([2.0]))


def test_each_value_in_range_is_worked_out_before_any_merging(read, site, run):
    expected = {"count": 120, "min": 1, "max": 9, "low": 4, "high": 7}
    (dot,) = read.tile(tile_at(5, *north_of_start(0)), quantity="square")["dots"]
    assert {name: dot[name] for name in expected} == expected
    assert (dot["value"], dot["basis"], dot["method"]) == (5, "indicative", "profile")
    *_, series = read.json("strip/", site=site.pk, bins=1, quantity="mpd_mm,square")["series"]
    assert {name: series[name][0] for name in expected} == expected


def test_wide_and_close_views_agree_and_follow_new_results(project, site, read, run):
    def count(bins):
        series = read.json("strip/", site=site.pk, bins=bins, quantity="square")["series"]
        return sum(sum(each["count"]) for each in series)

    assert count(1) == count(2000) == 120
    record(project, sections([2.0]), method="scan")
    assert count(1) == count(2000) == 121


def test_it_is_listed_but_given_only_when_asked_for(read, run):
    layer = read.layer("square")
    assert (layer["derived"], layer["count"], layer["bases"]) == (True, 120, ["indicative"])
    assert layer["notes"] == [{"method": "profile", "note": "Squared"}]
    assert read.json("measurements/")["count"] == 241
    assert b"square" not in read.get("measurements.csv").getvalue()
    assert read.rows(quantity="square", basis="measured") == []


def test_the_table_and_the_export_carry_its_interval(read, run):
    (row,) = read.rows(quantity="square", basis="indicative", ordering="-value", page_size=1)
    assert (row["value"], row["low"], row["high"], row["unit"]) == (9, 8, 11, "mm²")
    exported = json.loads(read.get("measurements.geojson", quantity="square,mpd_mm").getvalue())
    by_id = {each["id"]: each["properties"] for each in exported["features"]}
    assert (len(by_id), by_id[row["id"]]) == (241 + 120, row)


def test_a_new_fit_or_none_changes_the_layers(read, run, offer):
    before = read.layer("square")["version"]
    offer(replace(SQUARE, valid=(1, 2), version="2"))
    assert read.layer("square")["version"] != before
    assert read.layer("square")["count"] == 60
    offer(None)
    assert (read.layer("square"), read.rows(quantity="square")) == (None, [])


def test_a_second_quantity_comes_from_the_same_test(project, site, read, offer):
    def product(depth, f8):
        return (depth * f8,) * 3

    offer(replace(SQUARE, second="f8", second_valid=(0, 10), estimate=product))
    scans = [{"mpd_mm": 2, "f8": 5}, {"mpd_mm": 3}, {"mpd_mm": 3, "f8": 11}, {"f8": 7}]
    findings = [finding("point", [Value(*each) for each in scan.items()]) for scan in scans]
    record(project, *findings, method="scan")
    assert [row["value"] for row in read.rows(quantity="square")] == [10]
