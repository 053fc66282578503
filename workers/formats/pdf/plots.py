"""A sketch with axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workers.formats.pdf.document import Picture
from workers.formats.pdf.sketch import BLUE, FAINT, SOFT, Sketch, text_width_mm

FULL_WIDTH_MM, HALF_WIDTH_MM = 174, 85
Ticks = Sequence[tuple[float, str]]


def round_step(least: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least * (1 - 1e-9))


def round_ticks(low: float, high: float, most: int = 6) -> list[tuple[float, str]]:
    step = round_step((high - low) / most)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(count * step, f"{count * step:z,.{decimals}f}") for count in counts]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Ticks | None = None

    @classmethod
    def over(cls, label: str, *values: ArrayLike, margin: float = 0.08) -> "Axis":
        every = np.concatenate([np.asarray(each, dtype=float).ravel() for each in values])
        known = every[np.isfinite(every)]
        low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        spare = margin * (high - low) if high - low > 1e-9 * abs(high) else abs(high) / 10 or 1
        return cls(label, low - spare if low else 0.0 if high else -spare, high + spare)

    def marks(self) -> Ticks:
        return round_ticks(self.low, self.high) if self.ticks is None else self.ticks

    def share(self, values: ArrayLike) -> NDArray[np.float64]:
        return (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)


class Plot:
    def __init__(self, x: Axis, y: Axis, width_mm: float = FULL_WIDTH_MM, height_mm: float = 42):
        self.x, self.y, self.sketch = x, y, Sketch(width_mm, height_mm)
        widest = max((text_width_mm(label) for _, label in y.marks()), default=0)
        self.left, self.right = max(widest + 6, 14), width_mm - 6
        self.top, self.bottom = 2.0, height_mm - 9
        self._draw_axes()
        self._first = len(self.sketch.parts)

    def at(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        across = self.left + self.x.share(x) * (self.right - self.left)
        return across, self.bottom + self.y.share(y) * (self.top - self.bottom)

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = BLUE, width: float = 0.3, dash: float = 0
    ) -> None:
        self.sketch.stroke(*self.at(x, y), colour, width, dash)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, opacity: float = 1) -> None:
        self.sketch.fill(*self.at(x, y), colour, opacity)

    def box(self, x: Sequence[float], y: Sequence[float], colour: str, opacity: float = 1) -> None:
        self.area([x[0], x[1], x[1], x[0]], [y[0], y[0], y[1], y[1]], colour, opacity)

    def dot(self, x: float, y: float, colour: str = BLUE) -> None:
        across, down = self.at(x, y)
        self.sketch.dot(float(across), float(down), colour)

    def image(self, png: bytes, x: Sequence[float], y: Sequence[float]) -> None:
        (left, right), (bottom, top) = self.at(x, y)
        self.sketch.image(png, left, top, right - left, bottom - top)

    def key(self, label: str, colour: str) -> None:
        self.sketch.keys[label] = colour

    def picture(self, caption: str = "") -> Picture:
        self.sketch.clip(self.left - 1, 0, self.right + 1, self.bottom + 1, self._first)
        return self.sketch.picture(caption)

    def _draw_axes(self) -> None:
        sketch = self.sketch
        for value, label in self.x.marks():
            across = float(self.at(value, 0)[0])
            sketch.stroke(across, [self.top, self.bottom + 0.8], FAINT, 0.15)
            sketch.text(across, self.bottom + 2.8, label)
        for value, label in self.y.marks():
            down = float(self.at(0, value)[1])
            sketch.stroke([self.left - 0.8, self.right], down, FAINT, 0.15)
            sketch.text(self.left - 1.4, down, label, "end")
        corner = [self.left, self.left, self.right], [self.top, self.bottom, self.bottom]
        sketch.stroke(*corner, SOFT, 0.15)
        sketch.text((self.left + self.right) / 2, self.bottom + 6.8, self.x.label)
        sketch.text(1.6, (self.top + self.bottom) / 2, self.y.label, turn=-90)
