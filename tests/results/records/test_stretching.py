"""The truth here is a circle on the ellipsoid, worked out without RoadQA's geometry."""

import io
import math

import numpy as np
import polars as pl
import pytest

from roadqa.projects.sites import create_site
from tests.fixtures.people import api_as
from tests.fixtures.roads import GEOD, START
from tests.results.records.reading import api_address
from workers.geometry.centreline import Centreline
from workers.geometry.stations import Stationing

RADIUS_M, SITE_M = 3000.0, 13_000.0
# The road turns right, so the down-chainage lane's middle runs outside the centreline.
LANE_RADIUS_M = RADIUS_M + 1.75
ODOMETER_SCALE = 1.003
FIRST_M, LAST_M, DEFECT_M = 12_500.0, 500.0, 2_345.6


def on_circle(station_m, radius_m=RADIUS_M):
    return GEOD.fwd(*START, math.degrees(station_m / RADIUS_M), radius_m)[:2]


def odometer_m(station_m):
    return (FIRST_M - station_m) * LANE_RADIUS_M / RADIUS_M * ODOMETER_SCALE


def run_with_defect():
    """A 1 mm deep wave, three times as deep for 0.6 m."""
    wave_mm = np.cos(2 * np.pi * np.arange(25, dtype=np.float32) / 25)
    heights_mm = np.tile(wave_mm, round(odometer_m(LAST_M) * 40))
    defect = round(odometer_m(DEFECT_M) * 1000)
    heights_mm[defect - 300 : defect + 300] *= 3
    file = io.BytesIO()
    file.write(b"sample_spacing_mm: 1.0\n")
    pl.DataFrame({"Height (mm)": heights_mm}).write_csv(file, float_precision=2)
    return file.getvalue()


def deepest(project):
    return project.measurements.current().filter(quantity="mpd_mm").latest("value")


def miss_m(measurement):
    return GEOD.inv(measurement.lon, measurement.lat, *on_circle(DEFECT_M, LANE_RADIUS_M))[2]


def test_a_stretched_12_km_run_puts_its_defect_within_a_metre(project, send, technician):
    centreline = Centreline.from_lonlat([on_circle(at) for at in np.arange(0, SITE_M + 1, 5.0)])
    create_site(project, "Orbital", Stationing(centreline.length_m, 0), centreline)
    test = send("run.csv", run_with_defect(), settings={"reporting_length_m": 1}).tests.get()
    api, move = api_as(technician), api_address(test, "move/")

    start = {"station": "12+500", "direction": "decreasing", "wheel_path": "centre"}
    lane = project.sites.get().carriageways.get().lanes.get(direction="decreasing")
    assert api.post(move, start | {"lane": lane.pk}, format="json").status_code == 200
    assert 30 < miss_m(deepest(project)) < 40

    markers = [
        {"run_m": odometer_m(12_000), "station": "12+000"},
        {"run_m": odometer_m(1_000), "station": "1+000"},
    ]
    stretched = api.post(move, {"markers": markers}, format="json").json()
    found = deepest(project)
    assert miss_m(found) < 1
    assert (found.from_m + found.to_m) / 2 == pytest.approx(DEFECT_M, abs=1)
    error_pct = 100 * (ODOMETER_SCALE * LANE_RADIUS_M / RADIUS_M - 1)
    assert stretched["odometer_errors_pct"] == pytest.approx([error_pct])

    axis = api.get(api_address(test, "along/")).json()["axis"]
    plotted_m = np.interp(odometer_m(DEFECT_M), axis["run_m"], axis["station_m"])
    assert plotted_m == pytest.approx(DEFECT_M, abs=0.01)
