"""Laser runs: one for each surface in each lane, driven with the traffic, and one on the ramp."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.parts import SampleFile
from workers.texture.mpd import Floats
from workers.texture.synthetic import simulated_profile

SPACING_MM = 1.0
DOWNLOAD_FROM_M, DOWNLOAD_TO_M = 1380, 1620


def files() -> Iterator[SampleFile]:
    for lane in scene.DIRECTIONS:
        for surface in scene.SURFACES:
            name = f"sample-laser-{lane}-{surface.from_m}-{surface.to_m}.csv"
            yield SampleFile(name, _run(lane, surface.from_m, surface.to_m), _details(surface))
    heights_mm = simulated_profile(scene.RAMP_LENGTH_M, SPACING_MM, _ramp_mpd_mm, seed=1)
    ramp = _csv(scene.RAMP, 0, scene.UP_LANE, heights_mm)
    yield SampleFile("sample-laser-ramp.csv", ramp, _details(scene.NEW))


def download() -> bytes:
    return _run(scene.UP_LANE, DOWNLOAD_FROM_M, DOWNLOAD_TO_M)


def _details(surface: scene.Surface) -> dict[str, str]:
    return {"mix": surface.mix, "instrument": "Simulated laser", "purpose": "acceptance"}


def _ramp_mpd_mm(run_m: Floats) -> Floats:
    """Traffic has worn the tightest part of the bend."""
    return scene.NEW.mpd_mm - 0.3 * np.exp(-(((run_m - 150) / 60) ** 2))


def _run(lane: str, from_m: int, to_m: int) -> bytes:
    start_m, sign = (from_m, 1) if lane == scene.UP_LANE else (to_m, -1)

    def mpd_mm(run_m: Floats) -> Floats:
        return scene.mpd_mm_at(np.clip(start_m + sign * run_m, from_m, to_m - 1e-6), lane)

    heights_mm = simulated_profile(to_m - from_m, SPACING_MM, mpd_mm, seed=from_m + to_m + sign)
    return _csv(scene.ROAD, start_m, lane, heights_mm)


def _csv(road: str, start_m: int, lane: str, heights_mm: Floats) -> bytes:
    head = (
        f"# {scene.NOTE}\n"
        f"Road: {road}\n"
        f"Date: {scene.SURVEYED_ON}\n"
        f"Start chainage: {start_m} m\n"
        f"Direction: {scene.DIRECTIONS[lane]}\n"
        "Wheel path: right\n"
        f"Sample interval: {SPACING_MM:g} mm\n"
    )
    return (head + pl.DataFrame({"Height (mm)": heights_mm}).write_csv(float_precision=2)).encode()
