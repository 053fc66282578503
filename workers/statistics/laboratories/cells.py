"""One laboratory's replicates of one level."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    name: str
    count: int
    mean: float
    # None for a single result.
    sd: float | None


def cells_of(results: Mapping[str, Sequence[float]]) -> list[Cell]:
    """In exact arithmetic, so that identical results have a spread of exactly 0."""
    return [
        Cell(name, len(values), statistics.mean(values), _sd(values))
        for name, values in results.items()
        if values
    ]


def _sd(values: Sequence[float]) -> float | None:
    return statistics.stdev(values) if len(values) > 1 else None


def variances_of(cells: Sequence[Cell]) -> dict[str, float]:
    return {cell.name: cell.sd**2 for cell in cells if cell.sd is not None}


def usual_count(cells: Sequence[Cell]) -> int:
    """Critical values assume equal cells. ISO 5725-2 takes the size that most of them have."""
    return Counter(cell.count for cell in cells if cell.count > 1).most_common(1)[0][0]
