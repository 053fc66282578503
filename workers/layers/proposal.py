"""Which layer is on top along a lane, from the steps of one run and what lay there before.

The run is cut into pieces at every step, and at every edge that is already known. Each way of
giving the pieces a layer has a cost, and the cheapest is proposed. Wherever another costs little
more, or the cheapest needs a step that nobody saw, there is doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from workers.layers.progress.design import Grid, runs
from workers.layers.progress.evidence import FORMATION
from workers.layers.steps.step import LOWEST_MM

Floats = NDArray[np.float64]
Span = tuple[float, float]

# Costs are roughly minus the logarithm of how often such a thing happens.
IGNORING_SURE, IGNORING_DOUBTFUL, TRUSTING_DOUBTFUL = 12.0, 1.5, 0.7
UNSEEN_STEP, UNSEEN_FAINT_STEP, OFF_A_KNOWN_EDGE = 7.0, 3.0, 1.0
WRONG_HEIGHT, SKIPPED_LAYER = 9.0, 1.8
# For the whole run lying one layer higher than was known, and for each further layer.
NEW_LAYER, FURTHER_LAYER, NOTHING_KNOWN_SHARE = 2.2, 0.6, 0.3
REMOVED_PER_M, MOST_REMOVED = 0.15, 6.0
CLOSE_CALL, ODD_MISFIT = 1.2, 2.0
HEIGHT_ERROR_MM, HEIGHT_ERROR_SHARE = 8.0, 0.1
# Two places this close may be one, seen by two surveys.
SAME_PLACE_M = 8.0
SHORTEST_PIECE_M = 0.05

DOUBTS = {
    "missed_step": "The layers do not add up without a step here, and the robot felt none.",
    "close_call": "Another layer would fit the steps nearly as well.",
    "ignored_step": "This step fits no change of layer, and was left out.",
    "doubtful_step": "This may or may not be a step.",
    "odd_height": "This step's height does not match the layers on either side.",
    "removed": "A higher layer lay here before. Was it removed?",
    "not_logged": "Nothing was logged here, so a step may have been missed.",
    "no_steps": "With no step on the run, the layer is taken from what was known before.",
}


@dataclass(frozen=True)
class Crossing:
    """A step on the road. `rise` is 1 where the surface is higher up-station of it, else -1."""

    at_m: float
    rise: int
    height_mm: float | None = None
    is_doubtful: bool = False


@dataclass(frozen=True)
class Stretch:
    from_m: float
    to_m: float
    level: int


@dataclass(frozen=True)
class Doubt:
    from_m: float
    to_m: float
    code: str

    @property
    def message(self) -> str:
        return DOUBTS[self.code]


@dataclass(frozen=True)
class Proposal:
    extents: list[Stretch]
    doubts: list[Doubt]


def propose(
    span_m: Span,
    crossings: Sequence[Crossing],
    design: Grid,
    known: Sequence[Stretch],
    blind_m: Sequence[Span] = (),
) -> Proposal:
    """`known` is what was on top before, and `blind_m` where the log has gaps."""
    pieces = _Pieces(span_m, crossings, design, known, blind_m)
    states, margins = _cheapest(pieces.lying_costs(), pieces.changing_costs(), pieces.tops)
    levels = pieces.tops[np.arange(len(states)), states]
    doubts = [*_at_cuts(pieces, states), *_along_pieces(pieces, levels, margins)]
    doubts += [Doubt(*span, "not_logged") for span in blind_m]
    if all(each.is_doubtful for each in pieces.crossings.values()):
        doubts = [doubt for doubt in doubts if doubt.code != "close_call"]
        doubts.append(Doubt(*span_m, "no_steps"))
    extents = [Stretch(*span, int(level)) for span, level in _joined(pieces.cuts_m, levels)]
    return Proposal(extents, sorted(doubts, key=lambda doubt: doubt.from_m))


class _Pieces:
    """A state counts the layers that have reached a piece. On a bridge, some are left out."""

    def __init__(
        self,
        span_m: Span,
        crossings: Sequence[Crossing],
        design: Grid,
        known: Sequence[Stretch],
        blind_m: Sequence[Span],
    ):
        self.design, self.blind_m = design, blind_m
        inside = [each for each in crossings if span_m[0] < each.at_m < span_m[1]]
        self.crossings = {
            each.at_m: each for each in sorted(inside, key=lambda e: not e.is_doubtful)
        }
        self.gap_ends_m = design.edges_m[1:-1][np.diff(design.exists, axis=1).any(axis=0)]
        self.known_ends_m = [b.from_m for a, b in pairwise(known) if a.level != b.level]
        self.cuts_m = self._cuts_m(span_m)
        middles_m = (self.cuts_m[1:] + self.cuts_m[:-1]) / 2
        exists = design.exists[:, design.cell_at(middles_m)].T
        own = np.where(exists, np.arange(exists.shape[1]), FORMATION)
        self.tops = np.maximum.accumulate(np.insert(own, 0, FORMATION, axis=1), axis=1)
        self.before = np.full(len(middles_m), FORMATION)
        for each in known:
            self.before[(middles_m >= each.from_m) & (middles_m < each.to_m)] = each.level

    def _cuts_m(self, span_m: Span) -> Floats:
        """Halfway between any two is one more, as the place for a step that was missed."""
        others = [*self.gap_ends_m, *self.known_ends_m, *(sum(span) / 2 for span in self.blind_m)]
        cuts_m = [*span_m, *self.crossings]
        for at_m in others:
            if span_m[0] < at_m < span_m[1] and not _is_near(at_m, cuts_m, SHORTEST_PIECE_M):
                cuts_m.append(at_m)
        return np.unique([*cuts_m, *(sum(pair) / 2 for pair in pairwise(sorted(cuts_m)))])

    def lying_costs(self) -> Floats:
        """By piece and state."""
        length_m, gained = np.diff(self.cuts_m)[:, None], self.tops - self.before[:, None]
        laying = (NEW_LAYER + FURTHER_LAYER * (gained - 1)) * length_m / length_m.sum()
        laying *= 1 if (self.before > FORMATION).any() else NOTHING_KNOWN_SHARE
        removing = np.minimum(REMOVED_PER_M * length_m, MOST_REMOVED / 2)
        return np.where(gained > 0, laying, 0) + np.where(gained < 0, removing, 0)

    def changing_costs(self) -> list[Floats]:
        """At each inner cut, by the state before it and the state after."""
        return [
            self._crossing_costs(self.crossings[at_m])
            if at_m in self.crossings
            else self._unseen(at_m)
            for at_m in self.cuts_m[1:-1]
        ]

    def rises_mm(self, at_m: float) -> Floats:
        cell = self.design.cell_at(at_m)
        heights = np.r_[
            0, np.cumsum(self.design.thickness_mm[:, cell] * self.design.exists[:, cell])
        ]
        return heights[None, :] - heights[:, None]

    def is_at_a_gap(self, at_m: float) -> bool:
        return _is_near(at_m, self.gap_ends_m, SAME_PLACE_M)

    def _crossing_costs(self, crossing: Crossing) -> Floats:
        rises_mm = self.rises_mm(crossing.at_m) * crossing.rise
        states = np.arange(len(rises_mm))
        if crossing.height_mm is None:
            costs = SKIPPED_LAYER * (np.abs(states[None, :] - states[:, None]) - 1.0)
        else:
            costs = np.minimum(_misfit(crossing.height_mm, rises_mm) ** 2 / 2, WRONG_HEIGHT)
        costs = np.where(rises_mm > 0, costs + TRUSTING_DOUBTFUL * crossing.is_doubtful, np.inf)
        # A bridge deck stands at any height beside the unfinished road.
        ignoring = 0 if self.is_at_a_gap(crossing.at_m) else IGNORING_SURE
        np.fill_diagonal(
            costs, min(IGNORING_DOUBTFUL, ignoring) if crossing.is_doubtful else ignoring
        )
        return costs

    def _unseen(self, at_m: float) -> Floats:
        is_blind = any(from_m <= at_m <= to_m for from_m, to_m in self.blind_m)
        is_faint = is_blind | (np.abs(self.rises_mm(at_m)) < LOWEST_MM)
        costs = np.where(is_faint, UNSEEN_FAINT_STEP, UNSEEN_STEP)
        costs += 0 if is_blind or at_m in self.known_ends_m else OFF_A_KNOWN_EDGE
        np.fill_diagonal(costs, 0)
        return costs


def _is_near(at_m: float, places_m: Sequence[float] | Floats, reach_m: float) -> bool:
    return bool((np.abs(np.asarray(places_m) - at_m) <= reach_m).any())


def _misfit(height_mm: float, design_mm: Floats) -> Floats:
    return (height_mm - design_mm) / max(HEIGHT_ERROR_MM, HEIGHT_ERROR_SHARE * height_mm)


def _cheapest(
    lying: Floats, changing: list[Floats], tops: NDArray[np.int_]
) -> tuple[NDArray[np.int_], Floats]:
    """Viterbi's states, and how much more the cheapest way with another layer on a piece costs."""
    up_to, onward = lying.copy(), np.zeros_like(lying)
    for index, change in enumerate(changing):
        up_to[index + 1] += (up_to[index][:, None] + change).min(axis=0)
    for index, change in reversed(list(enumerate(changing))):
        onward[index] = (change + lying[index + 1] + onward[index + 1]).min(axis=1)
    through = up_to + onward
    states = [int(through[0].argmin())]
    for index, change in enumerate(changing, 1):
        states.append(int((change[states[-1]] + lying[index] + onward[index]).argmin()))
    is_other = tops != tops[np.arange(len(states)), states][:, None]
    return np.array(states), np.where(is_other, through, np.inf).min(axis=1) - through.min()


def _at_cuts(pieces: _Pieces, states: NDArray[np.int_]) -> list[Doubt]:
    doubts = []
    for index, (before, after) in enumerate(pairwise(states), 1):
        at_m = float(pieces.cuts_m[index])
        if crossing := pieces.crossings.get(at_m):
            if code := _crossing_doubt(pieces, crossing, pieces.rises_mm(at_m)[before, after]):
                doubts.append(Doubt(at_m, at_m, code))
        elif before != after:
            seen_m = np.sort([*pieces.cuts_m[[0, -1]], *pieces.crossings])
            beyond = np.searchsorted(seen_m, at_m)
            doubts.append(Doubt(float(seen_m[beyond - 1]), float(seen_m[beyond]), "missed_step"))
    return doubts


def _crossing_doubt(pieces: _Pieces, crossing: Crossing, rise_mm: float) -> str:
    if crossing.is_doubtful:
        return "doubtful_step"
    if not rise_mm:
        return "" if pieces.is_at_a_gap(crossing.at_m) else "ignored_step"
    is_odd = crossing.height_mm and abs(_misfit(crossing.height_mm, np.abs(rise_mm))) > ODD_MISFIT
    return "odd_height" if is_odd else ""


def _along_pieces(pieces: _Pieces, levels: NDArray[np.int_], margins: Floats) -> list[Doubt]:
    marked = {"close_call": margins < CLOSE_CALL, "removed": levels < pieces.before}
    return [
        Doubt(from_m, to_m, code)
        for code, marks in marked.items()
        for (from_m, to_m), is_marked in _joined(pieces.cuts_m, marks)
        if is_marked and to_m - from_m > SAME_PLACE_M
    ]


def _joined(cuts_m: Floats, values: NDArray) -> list[tuple[Span, int]]:
    ends = zip(*runs(values), strict=True)
    return [((float(cuts_m[first]), float(cuts_m[last])), values[first]) for first, last in ends]
