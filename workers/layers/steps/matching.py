"""Pairs two lists of events by their times, whatever their directions."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

SLACK_S = 0.5


class Span(Protocol):
    @property
    def start_s(self) -> float: ...

    @property
    def end_s(self) -> float: ...


def match(found: Sequence[Span], true: Sequence[Span]) -> dict[int, int]:
    """Places in `found` to places in `true`: those that overlap, the nearest first, each once."""
    starts_s, ends_s = (
        np.array([getattr(span, end) for span in true]) for end in ("start_s", "end_s")
    )
    candidates = [
        (abs(starts_s[other] + ends_s[other] - span.start_s - span.end_s), place, int(other))
        for place, span in enumerate(found)
        for other in np.flatnonzero(
            (starts_s - SLACK_S < span.end_s) & (ends_s + SLACK_S > span.start_s)
        )
    ]
    pairs: dict[int, int] = {}
    taken = set()
    for _, place, other in sorted(candidates):
        if place not in pairs and other not in taken:
            pairs[place] = other
            taken.add(other)
    return pairs
