"""What the analysis of a log kept for the app: its steps, its route, and how it was read."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Submission
from workers.layers.spec import FINDINGS

Span = tuple[float, float]


@dataclass(frozen=True)
class Route:
    time_s: NDArray[np.float64]
    driven_m: NDArray[np.float64]
    lon: NDArray[np.float64]
    lat: NDArray[np.float64]

    @property
    def fixes(self) -> list[list[float]]:
        return np.column_stack([self.lon, self.lat])[np.isfinite(self.lon)].tolist()


@dataclass(frozen=True)
class Account:
    steps: list[dict[str, Any]]
    points: dict[str, list[float | None]]
    passes_s: list[Span]
    accuracy_m: float | None
    start_s: float
    clock: str
    rate_hz: float
    axes: list[str]
    speed_source: str
    headings: list[str]
    reasons: dict[str, str]
    gaps_s: list[Span]
    labels: list[list[Any]] | None

    @property
    def duration_s(self) -> float:
        return self.passes_s[-1][1]

    def steps_in(self, span_s: Span) -> list[dict[str, Any]]:
        return [step for step in self.steps if span_s[0] <= step["time_s"] < span_s[1]]

    def route(self, span_s: Span) -> Route:
        blank = [None] * len(self.points["time_s"])
        names = ("time_s", "driven_m", "lon", "lat")
        columns = np.array([self.points.get(name, blank) for name in names], dtype=float)
        return Route(*columns[:, (columns[0] >= span_s[0]) & (columns[0] <= span_s[1])])


@lru_cache(maxsize=8)
def account_at(project_id: int, sha256: str) -> Account:
    kept = json.loads(artefact_file(project_id, sha256).local_path().read_bytes())
    return Account(points=kept.pop("route"), **kept)


def account_of(submission: Submission) -> Account | None:
    sha256 = (submission.result or {}).get("artefacts", {}).get(FINDINGS)
    return account_at(submission.project_id, sha256) if sha256 else None
