"""A drive's segments, and spans of its time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Span = tuple[float, float]
# A slow vehicle's sound is still its surface's.
SPOILING_FLAGS = {"silent", "clipped", "wind", "speech"}


@dataclass
class Segment:
    start_s: float
    end_s: float
    section: int
    group: int
    flags: list[str]
    # Driven from the start.
    start_m: float | None = None
    end_m: float | None = None
    start_lon: float | None = None
    start_lat: float | None = None
    end_lon: float | None = None
    end_lat: float | None = None
    speed_kmh: float | None = None
    laeq: float | None = None
    corrected: float | None = None
    # A class's id, `UNKNOWN_ID`, or None with no model.
    surface: int | None = None
    tyre: str | None = None
    confidence: float | None = None
    unknown_reason: str | None = None
    # The key of its test, and its ends along that test's run.
    leg: str = ""
    run_m: Sequence[float] = ()

    @property
    def span_s(self) -> Span:
        return self.start_s, self.end_s

    @property
    def is_spoilt(self) -> bool:
        return not SPOILING_FLAGS.isdisjoint(self.flags)


def joined(spans: Iterable[Sequence[float]]) -> list[Span]:
    whole: list[Span] = []
    for start, end in sorted(map(tuple, spans)):
        if whole and start <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(end, whole[-1][1])
        else:
            whole.append((start, end))
    return whole


def without(span: Span, holes: Sequence[Span]) -> list[Span]:
    """`holes` are in order and apart, as from `joined`."""
    within = [end for hole in holes if hole[1] > span[0] and hole[0] < span[1] for end in hole]
    ends = [span[0], *within, span[1]]
    return [(start, end) for start, end in zip(ends[::2], ends[1::2], strict=True) if end > start]
