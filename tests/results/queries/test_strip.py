import numpy as np
import pytest

from roadqa.projects.sites import create_site
from roadqa.results.queries import strip
from tests.fixtures.measurements import record, sections, spot
from tests.fixtures.roads import straight_site
from workers.geometry.stations import Stationing


@pytest.fixture
def site(project):
    """With no geometry."""
    return create_site(project, "A1", Stationing(2048))


def test_bins_hold_the_mean_and_extremes_of_their_measurements(project, site, read):
    depths = np.random.default_rng(0).uniform(0.5, 1.5, 2048)
    record(project, sections(depths, step_m=1))
    answer = read.json("strip/", site=site.pk, bins=40)
    (series,), bins = answer["series"], depths.reshape(32, 64)
    assert (answer["bin_m"], series["count"]) == (64, [64] * 32)
    assert series["from_m"] == list(range(0, 2048, 64))
    for name in ("mean", "min", "max"):
        assert series[name] == pytest.approx(getattr(bins, name)(axis=1))


def test_zoomed_in_each_value_has_its_own_test(project, site, read):
    record(project, sections([1.1, 1.2, 1.3]), sections([2.1, 2.2, 2.3]))
    record(project, spot(0.8, station_m=15), spot(0.9, station_m=15))
    first, second, *spots = project.tests.order_by("pk").values_list("pk", flat=True)
    lengths, points = read.json("strip/", site=site.pk, from_m=10, to_m=20)["series"]
    assert (lengths["mean"], lengths["test"]) == ([1.2, 2.2], [first, second])
    assert (points["points"], points["mean"], points["test"]) == (True, [0.8, 0.9], spots)
    lengths, points = read.json("strip/", site=site.pk, bins=1)["series"]
    assert (lengths["count"], lengths["test"], points["mean"]) == ([6], [None], [0.85])


def test_quantities_lanes_and_wheel_paths_are_series_of_their_own(project, site, read):
    straight_site(project, "A2")
    for said in (
        {"lane": "L1", "wheel_path": "left"},
        {"lane": "L1", "wheel_path": "right"},
        {"lane": "R1", "wheel_path": "right"},
        {"lane": "R1", "wheel_path": "right", "quantity": "bpn20"},
    ):
        record(project, sections([1.0], site="A1", **said), sections([9.0], site="A2", **said))
    series = read.json("strip/", site=site.pk, quantity="mpd_mm,bpn20")["series"]
    assert [each["mean"] for each in series] == [[1.0]] * 4


def test_too_many_pieces_widen_the_bins(project, site, read, monkeypatch):
    monkeypatch.setattr(strip, "MOST_PIECES", 20)
    record(project, sections([1.0] * 128, step_m=16))
    assert read.json("strip/", site=site.pk)["bin_m"] == 128


def test_it_needs_one_site_and_a_sensible_number_of_bins(site, read):
    for query in ({}, {"site": [site.pk] * 2}, {"site": 10**30}, {"site": site.pk, "bins": 0}):
        assert read.get("strip/", **query).status_code == 400
    assert read.json("strip/", site=site.pk, from_m=9000, to_m=9000)["series"] == []
