"""Steps in a run of cells. Each is judged from the cells within `REACH_CELLS` of it.

Three things tell a new surface from all else that changes the sound. It comes within a few
metres, which speed and passing traffic cannot. It lasts, which a bang or a word does not. And it is
broad, which the tones of a gear change are not.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from workers.acoustics.sections.evidence import step_evidence

FAR_CELLS, APART_CELLS, PEAK_CELLS, END_CELLS = 40, 20, 5, 10
REACH_CELLS = FAR_CELLS + APART_CELLS + 2 * PEAK_CELLS
LEAST_LOG_ODDS, LEAST_LASTING_SHARE = 2.0, 0.5
# What is expected of a band before the cells nearby say otherwise, and how firmly.
USUAL_DB_PER_DECADE, SPEED_FIRMNESS = 30.0, 0.03
DRIFT_FIRMNESS, BLIND_DRIFT_FIRMNESS = 2.0, 0.5
LOUD_DB, FITS = 0.7, 4


@dataclass(frozen=True)
class Step:
    """The size is an RMS over the bands."""

    cell: int
    size_db: float
    log_odds: float


def find_steps(
    levels_db: np.ndarray, decades: np.ndarray, to_shapes: np.ndarray, least_db: float
) -> list[Step]:
    """`decades` is log10 of each cell's speed, and NaN where that is unknown."""
    if len(levels_db) <= 2 * END_CELLS:
        return []
    evidence = step_evidence(_less_speed(levels_db, decades) @ to_shapes)
    odds, to_bands = evidence.log_odds, np.linalg.pinv(to_shapes)
    sizes_db = np.sqrt(np.mean((evidence.step @ to_bands) ** 2, axis=1))
    is_peak = (odds == maximum_filter1d(odds, 2 * PEAK_CELLS + 1)) & (odds > LEAST_LOG_ODDS)
    is_peak[:END_CELLS] = is_peak[-END_CELLS:] = False
    steps = []
    for cell in np.flatnonzero(is_peak & (sizes_db >= least_db)).tolist():
        step, weights = evidence.step[cell], evidence.step[cell] * evidence.precision[cell]
        lasting = _lasting_step(levels_db, decades, cell) @ to_shapes
        if lasting @ weights >= LEAST_LASTING_SHARE * (step @ weights):
            steps.append(Step(cell, float(sizes_db[cell]), float(odds[cell])))
    return [step for step in steps if _is_best_nearby(step, steps)]


def _less_speed(levels_db: np.ndarray, decades: np.ndarray) -> np.ndarray:
    """Built up from cell to cell, so that losing the track makes no step."""
    gained = np.nan_to_num(np.diff(decades, prepend=decades[0])).cumsum()
    return levels_db - USUAL_DB_PER_DECADE * gained[:, None]


def _lasting_step(levels_db: np.ndarray, decades: np.ndarray, cell: int) -> np.ndarray:
    """By band, with speed fitted beside it. Other sources only add, so loud cells count less."""
    along = np.arange(max(-FAR_CELLS, -cell), min(FAR_CELLS + 1, len(decades) - cell))
    along = along[np.abs(along) > 1]
    speed = decades[cell + along]
    levels_db = _less_speed(levels_db[cell + along], speed)
    drift = BLIND_DRIFT_FIRMNESS if np.isnan(speed).any() else DRIFT_FIRMNESS
    terms = along > 0, np.ones(len(along)), np.nan_to_num(speed - speed.mean()), along / FAR_CELLS
    design, firmness = np.column_stack(terms), np.diag([0, 0, SPEED_FIRMNESS, drift])
    weights = np.ones(len(along))
    for _ in range(FITS):
        weighted = design.T * weights
        fit = np.linalg.solve(weighted @ design + firmness, weighted @ levels_db)
        excess_db = uniform_filter1d((levels_db - design @ fit).mean(axis=1), 3)
        weights = 1 / (1 + (np.maximum(excess_db, 0) / LOUD_DB) ** 2) ** 2
    return fit[0]


def _is_best_nearby(step: Step, steps: list[Step]) -> bool:
    nearby = (other for other in steps if abs(other.cell - step.cell) <= APART_CELLS)
    return step is max(nearby, key=lambda other: other.log_odds)
