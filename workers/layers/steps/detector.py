"""Finds steps in a whole log or in a stream, with the same result."""

from copy import copy
from dataclasses import replace

from workers.contract import Progress, ignore_progress
from workers.layers.motion import Motion, RigGeometry
from workers.layers.steps.judging import judge, worth_fitting
from workers.layers.steps.pulses import find_pulses
from workers.layers.steps.ranging import fit_pulses
from workers.layers.steps.scale import size_pulses
from workers.layers.steps.step import Step
from workers.layers.steps.tiles import Tiles
from workers.layers.steps.trace import BIAS_EVERY_S, BIAS_REACH_S, CELL_M, Trace, Tracer

CORE_S, MARGIN_S = 480.0, BIAS_REACH_S + BIAS_EVERY_S
# Whole numbers of the widest bin, so that each tile sees the same bins.
CORE_CELLS, MARGIN_CELLS = 216 * 200, 216 * 25
BLOCK_SAMPLES = 200_000


def find_steps(
    motion: Motion, geometry: RigGeometry | None = None, progress: Progress = ignore_progress
) -> list[Step]:
    """In order of time, doubtful ones included."""
    finder = StepFinder(geometry)
    steps = []
    for start in range(0, len(motion), BLOCK_SAMPLES):
        steps += finder.feed(motion.block(start, start + BLOCK_SAMPLES))
        progress(min((start + BLOCK_SAMPLES) / len(motion), 1))
    return steps + finder.pending()


class StepFinder:
    """Takes consecutive blocks with the same rate and sensors. Its memory is bounded."""

    def __init__(self, geometry: RigGeometry | None = None) -> None:
        self.geometry = geometry or RigGeometry()
        self.samples: Tiles[Motion] | None = None
        self.cells: Tiles[Trace] = Tiles(CORE_CELLS, MARGIN_CELLS)
        self.tracer = Tracer()

    def feed(self, block: Motion) -> list[Step]:
        """The steps that are now settled: no later block can change them."""
        return self._advance(block, is_last=False)

    def pending(self) -> list[Step]:
        """The steps after the settled ones, if the log ended here. Feeding may go on."""
        if self.samples is None or self.samples.held is None:
            return []
        ending = copy(self)
        ending.samples, ending.cells = copy(self.samples), copy(self.cells)
        ending.tracer = copy(self.tracer)
        return ending._advance(self.samples.held.block(0, 0), is_last=True)

    def _advance(self, block: Motion, is_last: bool) -> list[Step]:
        if self.samples is None:
            self.samples = Tiles(round(CORE_S * block.rate_hz), round(MARGIN_S * block.rate_hz))
        steps = []
        for motion, core, _ in self.samples.feed(block, is_last):
            steps += self._steps(self.tracer.trace(motion, core), is_last=False)
        if is_last and self.cells.held is not None:
            steps += self._steps(self.cells.held.block(0, 0), is_last=True)
        return steps

    def _steps(self, cells: Trace, is_last: bool) -> list[Step]:
        return [
            _moved(step, first * CELL_M)
            for trace, core, first in self.cells.feed(cells, is_last)
            for cell, step in self._judged(trace)
            if core.start <= cell < core.stop
        ]

    def _judged(self, trace: Trace) -> list[tuple[float, Step]]:
        pulses = find_pulses(trace)
        fitted = fit_pulses(trace, worth_fitting(pulses, self.geometry), self.geometry)
        return judge(trace, size_pulses(pulses, fitted, self.geometry), self.geometry)


def _moved(step: Step, by_m: float) -> Step:
    return step if step.distance_m is None else replace(step, distance_m=step.distance_m + by_m)
