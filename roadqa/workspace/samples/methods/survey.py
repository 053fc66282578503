"""A survey firm's processed table, with roughness for every 50 m of both lanes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.methods.tables import as_csv
from roadqa.workspace.samples.parts import SampleFile

SECTION_M = 50
IRI_M_PER_KM = {scene.WORN: 2.7, scene.NEW: 1.1, scene.DRESSED: 1.9}
# The joint where the old surface meets the new one rides badly.
JOINT_AT_M, JOINT_IRI_M_PER_KM = 550, 1.6
TITLES = {"Road": scene.ROAD, "Instrument": "Simulated survey vehicle"}


def files() -> Iterator[SampleFile]:
    yield SampleFile("sample-survey.csv", as_csv(TITLES, _sections()))


def download() -> bytes:
    """With MPD too, which gives a result where IRI has not been defined."""
    return as_csv(TITLES, [row | {"MPD (mm)": _mpd_mm(row)} for row in _sections()])


def _sections() -> list[dict[str, Any]]:
    rng = np.random.default_rng(3)
    return [
        {
            "From (m)": from_m,
            "To (m)": from_m + SECTION_M,
            "Lane": lane,
            "Wheel path": "left",
            "Date": scene.SURVEYED_ON.isoformat(),
            "Mix": scene.surface_at(from_m).mix,
            "IRI (m/km)": round(_iri_m_per_km(from_m) * rng.lognormal(0, 0.15), 2),
        }
        for lane in scene.DIRECTIONS
        for from_m in range(0, scene.ROAD_LENGTH_M, SECTION_M)
    ]


def _iri_m_per_km(from_m: int) -> float:
    return IRI_M_PER_KM[scene.surface_at(from_m)] + JOINT_IRI_M_PER_KM * (from_m == JOINT_AT_M)


def _mpd_mm(row: dict[str, Any]) -> float:
    stations_m = np.arange(row["From (m)"], row["To (m)"])
    return round(float(scene.mpd_mm_at(stations_m, row["Lane"]).mean()), 2)
