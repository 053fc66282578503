"""Surface scans as XYZ points, at every other pair of test points."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.methods.stones import stones_at
from roadqa.workspace.samples.parts import SampleFile
from workers.texture.photo.simulation.fields import PITCH_MM
from workers.texture.synthetic import simulated_surface

WIDTH_MM, LENGTH_MM, SPACING_MM = 70, 100, 0.5
SCANNED = [spot for number, spot in enumerate(scene.SPOTS) if number % 4 in (1, 2)]
# These are photographed too, which makes each a training example.
PAIRED = SCANNED[::3]


def files() -> Iterator[SampleFile]:
    for spot in SCANNED:
        details = {"mix": spot.surface.mix, "instrument": "Simulated scanner", "purpose": "trial"}
        yield SampleFile(f"sample-scan-{spot.name}.xyz", _xyz(spot), details)


def download() -> bytes:
    return _xyz(SCANNED[-2])


def _xyz(spot: scene.Spot) -> bytes:
    heights_mm = _heights_mm(spot)
    y_mm, x_mm = SPACING_MM * np.indices(heights_mm.shape).reshape(2, -1)
    points = pl.DataFrame({"x (mm)": x_mm, "y (mm)": y_mm, "z (mm)": heights_mm.ravel()})
    head = (
        f"# {scene.NOTE}\n"
        f"Road: {scene.ROAD}\n"
        f"Test point: {spot.name}\n"
        f"Chainage: {spot.station_m:g} m\n"
        f"Lane: {spot.lane}\n"
        "Wheel path: right\n"
        f"Date: {scene.TESTED_ON}\n"
    )
    return (head + points.write_csv(float_precision=3)).encode()


def _heights_mm(spot: scene.Spot) -> np.ndarray:
    if spot not in PAIRED:
        seed = int(spot.station_m)
        return simulated_surface(WIDTH_MM, LENGTH_MM, SPACING_MM, spot.mpd_mm, seed=seed)
    step = round(SPACING_MM / PITCH_MM)
    heights_mm = stones_at(spot)[1][::step, ::step]
    rows, columns = (round(side_mm / SPACING_MM) + 1 for side_mm in (WIDTH_MM, LENGTH_MM))
    top, left = (np.array(heights_mm.shape) - (rows, columns)) // 2
    return heights_mm[top : top + rows, left : left + columns]
