"""Raw sand patch and pendulum sheets at the test points."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.methods.tables import as_csv, as_xlsx
from roadqa.workspace.samples.parts import SampleFile
from workers.texture.conversion import ConversionSettings
from workers.texture.readings.reduction import TEMPERATURE_TABLE

VOLUME_ML = 50
# The made-up relation. Its scatter stands for microtexture, which MTD does not see.
BPN20_INTERCEPT, BPN20_PER_MM, BPN20_SCATTER = 47.0, 9.0, 2.6
SAND_SCATTER = 0.05
TITLES = {"Road": scene.ROAD, "Purpose": "Acceptance"}


def files() -> Iterator[SampleFile]:
    patches = [_place(spot) | _sand_patch(spot) for spot in scene.SPOTS]
    yield SampleFile("sample-sand-patch.csv", as_csv(TITLES, patches))
    swings = [_place(spot) | _pendulum(spot) for spot in scene.SPOTS]
    yield SampleFile("sample-pendulum.xlsx", as_xlsx(TITLES, [*swings, _unplaced()]))


def download() -> bytes:
    rows = [_place(spot) | _sand_patch(spot) | _pendulum(spot) for spot in scene.SPOTS]
    return as_csv(TITLES, rows)


def _place(spot: scene.Spot) -> dict[str, Any]:
    return {
        "Test point": spot.name,
        "Date": scene.TESTED_ON.isoformat(),
        "Chainage (m)": spot.station_m,
        "Lane": spot.lane,
        "Wheel path": "right",
        "Mix": spot.surface.mix,
    }


def _mtd_mm(spot: scene.Spot) -> float:
    return ConversionSettings().mtd_mm(spot.mpd_mm)


def _sand_patch(spot: scene.Spot) -> dict[str, Any]:
    rng = np.random.default_rng([1, int(spot.station_m)])
    depth_mm = _mtd_mm(spot) * rng.normal(1, SAND_SCATTER)
    diameters_mm = math.sqrt(4000 * VOLUME_ML / (math.pi * depth_mm)) * rng.normal(1, 0.015, 4)
    diameters = {f"D{number} (mm)": round(each) for number, each in enumerate(diameters_mm, 1)}
    return {"Sand volume (mL)": VOLUME_ML, **diameters}


def _pendulum(spot: scene.Spot) -> dict[str, Any]:
    rng = np.random.default_rng([2, int(spot.station_m)])
    bpn20 = BPN20_INTERCEPT + BPN20_PER_MM * _mtd_mm(spot) + rng.normal(0, BPN20_SCATTER)
    # The road warms up as the crew works along it.
    temperature_c = round(14 + 13 * spot.station_m / scene.ROAD_LENGTH_M)
    bpn = bpn20 - np.interp(temperature_c, *np.transpose(TEMPERATURE_TABLE))
    swings = {f"Swing {number}": round(bpn + rng.uniform(-1, 1)) for number in range(1, 6)}
    return {"Surface temperature (C)": temperature_c, **swings, "Remarks": ""}


def _unplaced() -> dict[str, Any]:
    remark = "The chainage was not written down."
    return _pendulum(scene.SPOTS[14]) | {"Date": scene.TESTED_ON.isoformat(), "Remarks": remark}
