"""Cuts a stream into tiles at fixed places, so that the blocks it came in leave no mark."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Generic, TypeVar

import numpy as np

from workers.layers.motion import Motion
from workers.layers.steps.trace import Trace

Series = TypeVar("Series", Motion, Trace)


class Tiles(Generic[Series]):
    """Each tile is its context, the core's place in that, and the context's place in the stream."""

    def __init__(self, core: int, margin: int) -> None:
        self.core, self.margin = core, margin
        self.held: Series | None = None
        self.first = self.done = 0

    def feed(self, block: Series, is_last: bool) -> Iterator[tuple[Series, slice, int]]:
        held = block if self.held is None else _joined(self.held, block)
        while (left := self.first + len(held) - self.done) > 0:
            if left < self.core + self.margin and not is_last:
                break
            start = self.done - self.first
            context = held.block(0, start + self.core + self.margin)
            yield context, slice(start, start + min(left, self.core)), self.first
            self.done += min(left, self.core)
            spent = max(self.done - self.margin - self.first, 0)
            held, self.first = held.block(spent, len(held)), self.first + spent
        self.held = held


def _joined(one: Series, other: Series) -> Series:
    signals = {
        field.name: np.concatenate([getattr(one, field.name), getattr(other, field.name)])
        for field in fields(one)
        if isinstance(getattr(one, field.name), np.ndarray)
    }
    return replace(one, **signals)  # type: ignore[arg-type]
