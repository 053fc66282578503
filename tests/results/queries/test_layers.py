import uuid

import numpy as np
import pytest

from roadqa.results.editing import edit_tests, retract_tests
from roadqa.results.queries.shapes import Layer, Layers
from tests.fixtures.measurements import record, sections, spot
from tests.fixtures.roads import lane_named, north_of_start


def test_it_lists_what_the_project_has(project, site, read):
    project.units = "us"
    project.save()
    run = sections([1, 2], 100, quantity="mtd_mm", lane="R1", mix="SMA", date="2026-05-14")
    record(project, run, method="profile", notes={"mtd_mm": "0.2 mm + 0.8·MPD"})
    record(project, spot(3, "mtd_mm", date="2026-06-01"))
    project.mixes.create(name="Unused")
    layers = read.json("layers/")
    (layer,) = layers["quantities"]
    assert (set(layers), set(layer)) == (set(Layers().fields), set(Layer().fields))
    assert (layer["count"], layer["unplaced"], layer["min"], layer["max"]) == (3, 1, 1, 3)
    assert layer["display"] == {"unit": "in", "factor": 1 / 25.4, "decimals": 3}
    assert layer["notes"] == [{"method": "profile", "note": "0.2 mm + 0.8·MPD"}]
    assert (
        layer["methods"] == [each["key"] for each in layers["methods"]] == ["profile", "readings"]
    )
    assert [lane["id"] for lane in layers["lanes"]] == [lane_named(site, "R1").pk]
    assert [mix["name"] for mix in layers["mixes"]] == ["SMA"]
    assert layers["sites"] == [
        {"id": site.pk, "name": "A1", "count": 2, "from_m": 100, "to_m": 120}
    ]
    assert (layers["date_from"], layers["date_to"]) == ("2026-05-14", "2026-06-01")
    corners = [*north_of_start(105, 1.75), *north_of_start(115, 1.75)]
    assert layers["bounds"] == pytest.approx(corners, abs=1e-7)


def test_wild_values_do_not_stretch_the_colour_range(project, site, read):
    record(project, sections([*np.linspace(1, 2, 997), 90], step_m=1), spot(500), spot(-40))
    assert read.layer("mpd_mm")["range"] == pytest.approx([1.02, 1.98], abs=0.02)


def test_the_version_changes_with_results_and_sites_and_nothing_else(
    project, site, read, technician
):
    record(project, spot(1.0), sections([1.0] * 200))
    changes = [
        lambda: None,
        lambda: record(project, spot(2.0)),
        lambda: edit_tests(project, project.tests.all(), technician, mix=project.mixes.create()),
        lambda: retract_tests(project, project.tests.filter(shape="sections"), technician, "Wet"),
        lambda: project.sites.update(revision=uuid.uuid4()),
    ]

    def version():
        return read.layer("mpd_mm")["version"], read.json("layers/")["changes"][-1]["mark"]

    versions = []
    for change in changes:
        change()
        versions.append(version())
        assert version() == versions[-1]
    assert len(set(versions)) == len(changes)
