import datetime

import pytest

from roadqa.results.classes import NAMERS, ClassLook
from roadqa.results.stretches import STRETCHES, Stretch, Stretches
from tests.fixtures.measurements import record, sections, tile_at
from tests.fixtures.roads import north_of_start, straight_site
from workers.contract import Quantity

LOOKS = {7: ClassLook("Asphalt", "#111111"), 30: ClassLook("=Concrete", "#eeeeee")}


@pytest.fixture
def site(project):
    return straight_site(project)


@pytest.fixture
def alternating(project, site, monkeypatch):
    project.organisation.quantities.create(key="kind", label="Kind")
    monkeypatch.setitem(NAMERS, "kind", lambda project: LOOKS)
    record(project, sections([7, 30, 30] * 300, step_m=1, quantity="kind"))


def test_classes_are_never_averaged_however_wide_the_view(site, alternating, read):
    (series,) = read.json("strip/", site=site.pk, quantity="kind", bins=2)["series"]
    counts = {7: 0, 30: 0}
    for value, count in zip(series["mean"], series["count"], strict=True):
        counts[value] += count
    assert counts == {7: 300, 30: 600}
    drawn = read.tile(tile_at(10, *north_of_start(400)), quantity="kind")
    assert {each["value"] for each in drawn["lines"]} == {7, 30}


def test_the_legend_and_the_export_name_them(alternating, read):
    (layer,) = read.json("layers/")["quantities"]
    assert [each["name"] for each in layer["classes"]] == ["Asphalt", "=Concrete"]
    rows = read.json("measurements/", ordering="class_name", page_size=1)["results"]
    assert (rows[0]["value"], rows[0]["class_name"]) == (30, "=Concrete")


def test_stretches_are_shown_like_measurements_but_not_exported_with_them(site, read, monkeypatch):
    lane = site.carriageways.get().lanes.first()
    laid = [Stretch(site.pk, lane.pk, 100, 700, 7, datetime.date(2026, 5, 4))]
    top = Quantity("top", "Top", "Top", "", 0, is_class=True)
    monkeypatch.setitem(NAMERS, "top", lambda project: LOOKS)
    monkeypatch.setitem(STRETCHES, "top", Stretches(top, "readings", lambda _: "1", lambda _: laid))
    (layer,) = read.json("layers/")["quantities"]
    assert (layer["key"], layer["sites"], layer["unmapped"]) == ("top", [site.pk], 0)
    (series,) = read.json("strip/", site=site.pk, quantity="top")["series"]
    assert (series["from_m"][0], series["to_m"][-1], series["lane"]) == (100, 700, lane.pk)
    rows = read.json("measurements/", quantity="top", ordering="from_station")["results"]
    assert (rows[0]["class_name"], rows[0]["date"]) == ("Asphalt", "2026-05-04")
    drawn = read.tile(tile_at(16, *north_of_start(400)), quantity="top")
    assert {each["value"] for each in drawn["lines"]} == {7}
    assert read.json("measurements/")["count"] == 0
