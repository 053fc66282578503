"""Cuts labelled stretches into pieces of about a second, a segment's length at usual speeds."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workers.acoustics.classifier.labels import AUDIO_ROLE, Kind, Labels, Stretch, labels_of
from workers.acoustics.classifier.morlet import Floats
from workers.contract import Progress
from workers.formats.audio import Recording, open_recording
from workers.learning.dataset import Dataset, Example
from workers.refusals import CannotRead

PIECE_S = 1.0
# A label may pass the recording's end by this much, as lossy formats pad their ends.
OVERRUN_S = 0.25
# Of the drive's top speed.
CRAWL_SHARE = 0.15


@dataclass(frozen=True)
class Piece:
    example: Example
    kind: Kind
    microphone: str
    start_s: float
    # NaN where it is not known.
    speed_kmh: float
    rate_hz: int
    samples: Floats

    @property
    def level_db(self) -> float:
        return 10 * math.log10(float(self.samples.var()) + 1e-20)


def pieces_of(
    dataset: Dataset,
    examples: Sequence[Example],
    with_tyre: bool,
    progress: Progress,
    most_s_per_class: float = math.inf,
) -> Iterator[Piece]:
    """A class with more sound than `most_s_per_class` is thinned evenly."""
    labelled = [(example, labels_of(example)) for example in examples]
    moving = [_moving_spans(labels) for _, labels in labelled]
    totals = Counter(
        labels.kind_of(span, with_tyre)
        for (_, labels), spans in zip(labelled, moving, strict=True)
        for span, _ in spans
    )
    passed: Counter[Kind] = Counter()
    for (example, labels), spans in zip(labelled, moving, strict=True):
        recording = open_recording(dataset.file(example, AUDIO_ROLE))
        microphones, tape = _microphones(example, labels, recording), _Tape(recording, labels)
        for span, speed_kmh in spans:
            kind = labels.kind_of(span, with_tyre)
            passed[kind] += 1
            progress(passed.total() / totals.total())
            if (passed[kind] - 1) % max(1, math.ceil(totals[kind] / most_s_per_class)):
                continue
            frames = tape.cut(span)
            for name, channel in microphones.items():
                samples = np.ascontiguousarray(frames[:, channel])
                yield Piece(example, kind, name, span.start_s, speed_kmh, tape.rate_hz, samples)


class _Tape:
    """Read once and forwards, since some formats cannot seek."""

    def __init__(self, recording: Recording, labels: Labels) -> None:
        start_s = labels.stretches[0].start_s if labels.stretches else 0
        self.rate_hz, self.blocks = recording.rate_hz, recording.blocks(start_s)
        self.first = round(start_s * self.rate_hz)
        self.held = np.empty((0, recording.channels), np.float32)

    def cut(self, span: Stretch) -> Floats:
        start, end = (round(time_s * self.rate_hz) for time_s in (span.start_s, span.end_s))
        while self.first + len(self.held) < end and (block := next(self.blocks, None)) is not None:
            stale = min(max(0, start - self.first), len(self.held))
            self.first, self.held = self.first + stale, np.vstack([self.held[stale:], block])
        return self.held[max(0, start - self.first) : end - self.first]


def _moving_spans(labels: Labels) -> list[tuple[Stretch, float]]:
    """With their speeds. A wait at the lights is no sound of the surface that it was made on."""
    spans = [span for stretch in labels.stretches for span in _spans(stretch)]
    if not labels.speeds:
        return [(span, math.nan) for span in spans]
    times_s, known_kmh = np.array(sorted(labels.speeds)).T
    speeds_kmh = np.interp([(span.start_s + span.end_s) / 2 for span in spans], times_s, known_kmh)
    crawl_kmh = CRAWL_SHARE * np.quantile(known_kmh, 0.95)
    return [each for each in zip(spans, speeds_kmh.tolist(), strict=True) if each[1] >= crawl_kmh]


def _spans(stretch: Stretch) -> Iterator[Stretch]:
    count = max(1, round(stretch.seconds / PIECE_S))
    edges_s = np.linspace(stretch.start_s, stretch.end_s, count + 1).tolist()
    return (stretch.between(*times) for times in pairwise(edges_s))


def _microphones(example: Example, labels: Labels, recording: Recording) -> dict[str, int]:
    microphones = labels.microphones or {str(n + 1): n for n in range(recording.channels)}
    end_s = max((stretch.end_s for stretch in labels.stretches), default=0)
    if max(microphones.values()) >= recording.channels or end_s > recording.duration_s + OVERRUN_S:
        raise CannotRead(
            "bad_dataset",
            f"The labels of {example.name} name a time or a channel that is not in its recording "
            f"of {recording.duration_s:.1f} s and {recording.channels} channels. Export it again.",
        )
    return microphones
