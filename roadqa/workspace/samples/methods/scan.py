"""Surface scans as XYZ points, at every other pair of test points."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.parts import SampleFile
from workers.texture.synthetic import simulated_surface

WIDTH_MM, LENGTH_MM, SPACING_MM = 70, 100, 0.5
SCANNED = [spot for number, spot in enumerate(scene.SPOTS) if number % 4 in (1, 2)]


def files() -> Iterator[SampleFile]:
    for spot in SCANNED:
        details = {"mix": spot.surface.mix, "instrument": "Simulated scanner", "purpose": "trial"}
        yield SampleFile(f"sample-scan-{spot.name}.xyz", _xyz(spot), details)


def download() -> bytes:
    return _xyz(SCANNED[-2])


def _xyz(spot: scene.Spot) -> bytes:
    heights_mm = simulated_surface(
        WIDTH_MM, LENGTH_MM, SPACING_MM, spot.mpd_mm, seed=int(spot.station_m)
    )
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
