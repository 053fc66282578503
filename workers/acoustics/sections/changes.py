"""Finds changes of surface as frames stream by, about 140 m behind the vehicle."""

from dataclasses import dataclass

import numpy as np

from workers.acoustics.sections.evidence import shape_matrix
from workers.acoustics.sections.steps import REACH_CELLS, find_steps
from workers.acoustics.spans import Spans
from workers.acoustics.spectra import Banks, frame_samples

CELL_M = 2.0
# Below this the tyre is drowned by the engine, so the road is not heard.
SLOWEST_M_S = 15 / 3.6
# Sets the detector's reach in time where the speed is unknown.
ASSUMED_M_S = 20.0
TIME, DECADES, LEVELS = 0, 1, slice(2, None)


@dataclass(frozen=True)
class Change:
    time_s: float
    size_db: float


class ChangeDetector:
    """Gives the same changes however the frames are split, and holds about 300 m of them."""

    def __init__(self, rate_hz: int, least_db: float = 1.0) -> None:
        mel_bands = Banks.of(rate_hz).timbre
        self._to_shapes, self._least_db = shape_matrix(mel_bands), least_db
        self._frame_s = frame_samples(rate_hz) / rate_hz
        self._frames = self._cells = np.empty((0, 2 + mel_bands.shape[1]))
        self._edges_m = np.zeros(1)
        self._judged = 0

    def feed(
        self, times_s: np.ndarray, speeds_m_s: np.ndarray, timbre_db: np.ndarray
    ) -> list[Change]:
        """Leave out frames that are not tyre noise. A speed may be NaN."""
        moving = ~(speeds_m_s < SLOWEST_M_S)
        speeds_m_s = speeds_m_s[moving]
        rows = np.column_stack([times_s[moving], np.log10(speeds_m_s), timbre_db[moving]])
        lengths_m = np.nan_to_num(speeds_m_s, nan=ASSUMED_M_S) * self._frame_s
        self._frames = np.concatenate([self._frames, rows])
        self._edges_m = np.r_[self._edges_m, self._edges_m[-1] + np.cumsum(lengths_m)]
        self._cells = np.concatenate([self._cells, self._whole_cells()])
        return self._judge(len(self._cells) - REACH_CELLS)

    def finish(self) -> list[Change]:
        return self._judge(len(self._cells))

    def _whole_cells(self) -> np.ndarray:
        """Distance is counted from the start of the next cell."""
        marks_m = CELL_M * np.arange(self._edges_m[-1] // CELL_M + 1)
        cells = Spans(self._edges_m, marks_m).mean(self._frames)
        used = int(np.searchsorted(self._edges_m, marks_m[-1], "right")) - 1
        self._frames, self._edges_m = self._frames[used:], self._edges_m[used:] - marks_m[-1]
        return cells

    def _judge(self, until: int) -> list[Change]:
        if until <= self._judged:
            return []
        cells, first = self._cells, self._judged
        steps = find_steps(cells[:, LEVELS], cells[:, DECADES], self._to_shapes, self._least_db)
        dropped = max(0, until - REACH_CELLS)
        self._cells, self._judged = cells[dropped:], until - dropped
        return [
            Change(float(cells[step.cell, TIME]), step.size_db)
            for step in steps
            if first <= step.cell < until
        ]
