"""A lane cut into cells, in each of which the design and the work are the same throughout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from workers.geometry.cross_section import CrossSection, LaneShape

NO_MIX = 0
# Places are compared to a tenth of a millimetre, so that rounding makes no slivers.
DECIMALS = 4


@dataclass(frozen=True)
class Section:
    """A stretch where a layer differs. What is None stays as the layer has it."""

    from_m: float
    to_m: float
    lane_id: int | None = None
    is_gap: bool = False
    width_m: float | None = None
    end_width_m: float | None = None
    thickness_mm: float | None = None
    density_t_m3: float | None = None
    mix_id: int | None = None


@dataclass(frozen=True)
class LayerDesign:
    """`extra_width_m` is how far it reaches past the outermost lane on each side."""

    thickness_mm: float
    density_t_m3: float
    extra_width_m: float = 0.0
    mix_id: int | None = None
    sections: Sequence[Section] = ()


class Grid:
    """Arrays have a row for each layer, from the bottom up, and a column for each cell."""

    def __init__(
        self, across: CrossSection, lane_id: int, stack: Sequence[LayerDesign], cuts_m: ArrayLike
    ):
        lane = across.lanes[lane_id]
        outside = _lanes_outside(across, lane)
        self.edges_m = _edges(lane, outside, stack, cuts_m)
        self.length_m = np.diff(self.edges_m)
        self.middles_m = self.edges_m[:-1] + self.length_m / 2
        self.exists = np.ones((len(stack), len(self.length_m)), dtype=bool)
        self.thickness_mm = self._filled(layer.thickness_mm for layer in stack)
        self.density_t_m3 = self._filled(layer.density_t_m3 for layer in stack)
        self.mix_id = self._filled(layer.mix_id or NO_MIX for layer in stack).astype(int)
        extra_m = self._filled(layer.extra_width_m for layer in stack)
        self.width_m = lane.width_at(self.middles_m) + extra_m * self._is_clear_of(outside)
        for level, layer in enumerate(stack):
            # What is said of one lane outranks what is said of all.
            for section in sorted(layer.sections, key=lambda each: each.lane_id is not None):
                if section.lane_id in (None, lane_id):
                    self._apply(level, section)

    def index(self, distances_m: ArrayLike) -> np.ndarray:
        """Of the edges at these distances, which must be among the cuts or off the lane."""
        found = np.searchsorted(self.edges_m, np.asarray(distances_m).round(DECIMALS))
        return np.minimum(found, len(self.length_m))

    def cell_at(self, distance_m: ArrayLike) -> np.ndarray:
        found = np.searchsorted(self.edges_m, distance_m, side="right") - 1
        return np.clip(found, 0, len(self.length_m) - 1)

    @cached_property
    def amounts(self) -> dict[str, np.ndarray]:
        """The design's quantities, by which progress may be weighted."""
        length_m = self.exists * self.length_m
        area_m2 = length_m * self.width_m
        volume_m3 = area_m2 * self.thickness_mm / 1000
        tonnes = volume_m3 * self.density_t_m3
        return {"length": length_m, "area": area_m2, "volume": volume_m3, "tonnes": tonnes}

    def _filled(self, values: Iterable[float]) -> np.ndarray:
        return np.outer(np.fromiter(values, float), np.ones(len(self.length_m)))

    def _is_clear_of(self, lanes: Iterable[LaneShape]) -> np.ndarray:
        clear = np.ones(len(self.length_m), dtype=bool)
        for lane in lanes:
            clear &= (self.middles_m < lane.from_m) | (self.middles_m > lane.to_m)
        return clear

    def _apply(self, level: int, section: Section) -> None:
        cells = slice(*self.index([section.from_m, section.to_m]))
        self.exists[level, cells] &= not section.is_gap
        if section.width_m is not None:
            last_m = section.width_m if section.end_width_m is None else section.end_width_m
            self.width_m[level, cells] = np.interp(
                self.middles_m[cells], [section.from_m, section.to_m], [section.width_m, last_m]
            )
        for name in ("thickness_mm", "density_t_m3", "mix_id"):
            if (value := getattr(section, name)) is not None:
                getattr(self, name)[level, cells] = value


def between(
    per_cell: np.ndarray, levels: np.ndarray, firsts: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    """Sums over many stretches at once, each on its own layer."""
    running = np.zeros((per_cell.shape[0], per_cell.shape[1] + 1))
    np.cumsum(per_cell, axis=1, out=running[:, 1:])
    return running[levels, lasts] - running[levels, firsts]


def runs(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first index of each run over which no column changes, and the index after its last."""
    changes = np.zeros(len(columns[0]) + 1, dtype=bool)
    changes[[0, -1]] = True
    for column in columns:
        changes[1:-1] |= column[1:] != column[:-1]
    bounds = np.flatnonzero(changes)
    return bounds[:-1], bounds[1:]


def _lanes_outside(across: CrossSection, lane: LaneShape) -> list[LaneShape]:
    beside = [other for other in across.lanes.values() if other.side == lane.side]
    return beside[beside.index(lane) + 1 :]


def _edges(
    lane: LaneShape, outside: list[LaneShape], stack: Sequence[LayerDesign], cuts_m: ArrayLike
) -> np.ndarray:
    spans: list[LaneShape | Section] = [lane, *outside]
    spans += [section for layer in stack for section in layer.sections]
    ends_m = [end_m for span in spans for end_m in (span.from_m, span.to_m)]
    every_m = np.concatenate([ends_m, [at_m for at_m, _ in lane.widths], np.ravel(cuts_m)])
    edges_m = np.unique(np.clip(every_m, lane.from_m, lane.to_m).round(DECIMALS))
    # A lane that a shortened site has left behind keeps one cell, of no length.
    return edges_m if len(edges_m) > 1 else edges_m.repeat(2)
