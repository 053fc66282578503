"""The label column: up, down or not changed, in words or as numbers."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workers.formats.cells import parse_number, shown
from workers.layers.logs.findings import Findings
from workers.layers.motion import DOWN, NO_CHANGE, UP, Motion
from workers.layers.signals import marked_runs

MOST_LABELS = 20
_WORDS = {
    NO_CHANGE: r"\b(not?|none|same|flat|level|unchanged|normal|nochange|nc|lnc)\b|^$",
    UP: r"up\b|\b(u|lu|rise|ascen)",
    DOWN: r"down\b|\b(d|ld)\b|\b(drop|descen)",
}


@dataclass
class LabelCodes:
    """Numbers the distinct cells, so that a long column is held as numbers."""

    codes: dict[str, int] = field(default_factory=lambda: {"": 0})

    def of(self, cells: pl.Series) -> NDArray[np.float32]:
        cells = cells.cast(pl.String).fill_null("")
        for cell in cells.unique(maintain_order=True).head(MOST_LABELS + 1):
            if len(self.codes) <= MOST_LABELS:
                self.codes.setdefault(cell, len(self.codes))
        return cells.replace_strict(self.codes, default=0, return_dtype=pl.Float32).to_numpy()


def labels_of(
    codes: NDArray[np.intp], names: LabelCodes, motion: Motion, findings: Findings
) -> NDArray[np.int8] | None:
    """A column that cannot be understood is reported, and never stops the analysis."""
    cells = [cell.strip() for cell in names.codes]
    numbers = [parse_number(cell, "," in cell) for cell in cells]
    if all(number is not None for number in numbers[1:]):
        meanings = _of_numbers(np.array(numbers, dtype=float), codes, motion, findings)
    else:
        meanings = [_of_words(cell) for cell in cells]
    if None in meanings or len(cells) > MOST_LABELS:
        listed = ", ".join(shown(cell) for cell in cells[1:7])
        findings.warn(
            "labels_not_understood",
            f"The labels in {findings.name} ({listed}) are not used. Write them as up, down and "
            "not changed, or as 1, -1 and 0.",
        )
        return None
    return np.array(meanings, np.int8)[codes]


def _of_words(cell: str) -> int | None:
    words = re.sub(r"[_\W]+|(?<=[a-z])(?=[A-Z])", " ", cell).lower().strip()
    if words == "0":
        return NO_CHANGE
    return next((label for label, form in _WORDS.items() if re.search(form, words)), None)


def _of_numbers(
    numbers: NDArray[np.float64], codes: NDArray[np.intp], motion: Motion, findings: Findings
) -> list[int | None]:
    """Of 0, 1 and 2, the commonest is no change, and the robot's pitch tells the other two."""
    used = np.unique(numbers[1:])
    if -1 in used and set(used) <= {UP, DOWN, NO_CHANGE}:
        return [int(number) for number in np.nan_to_num(numbers)]
    if not 0 < len(used) <= 3:
        return [None] if len(used) else [NO_CHANGE]
    column = numbers[codes]
    usual = 0 if 0 in used else max(used, key=lambda number: (column == number).sum())
    meanings = {each: _leaning(column == each, motion) for each in used if each != usual}
    if len(set(meanings.values())) < len(meanings):
        return [None]
    told = ", ".join(f"{n:g} is {'up' if way == UP else 'down'}" for n, way in meanings.items())
    findings.reasons["labels"] = f"By the robot's pitch, {told or 'nothing is labelled'}."
    return [meanings.get(number, NO_CHANGE) for number in numbers]


def _leaning(labelled: NDArray[np.bool_], motion: Motion) -> int:
    """Each labelled stretch's pitch, against the straight line from just before to just after."""
    margin, total = round(2 * motion.rate_hz), 0.0
    for start, stop in marked_runs(labelled)[:500]:
        pitch = np.cumsum(motion.pitch_rate_rad_s[max(start - margin, 0) : stop + margin])
        total += float((pitch - np.linspace(pitch[0], pitch[-1], len(pitch))).sum())
    return UP if total > 0 else DOWN
