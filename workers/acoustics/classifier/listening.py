"""Classifies one channel as it streams by. The sound is not kept, only 2 to 5 kB a second."""

from collections.abc import Iterable
from itertools import zip_longest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from workers.acoustics.classifier import features
from workers.acoustics.classifier.classifier import Classifier, classifier_of
from workers.acoustics.classifier.features import HOP_S, ROWS, TICK_S, WINDOW_S
from workers.acoustics.classifier.morlet import Floats, ScalogramStream
from workers.acoustics.classifier.network import PaperNetwork
from workers.acoustics.classifier.pieces import PIECE_S
from workers.acoustics.classifier.vocabulary import Verdict
from workers.learning.model import Model

PIECE_TICKS, FEWEST_TICKS = round(PIECE_S / TICK_S), 5
SUSTAINED_PIECES = 3
PAPER_BATCH = 16


class Listener:
    """Feed it samples at their own rate and any gain, finish, then ask about spans of time.

    On a live stream, verdicts can be asked for at any moment, up to `heard_s`.
    """

    def __init__(self, model: Model, rate_hz: float, rig: str = "") -> None:
        self._classifier = classifier = classifier_of(model)
        self._knows_rig = classifier.vocabulary.knows_rig(rig)
        self._stream = ScalogramStream(rate_hz, features.FREQUENCIES_HZ, features.COLUMNS_PER_S)
        is_paper = isinstance(classifier.network, PaperNetwork)
        self._paper = _PaperWindows(classifier, rate_hz) if is_paper else None
        self._unticked = self._unwindowed = np.empty((ROWS + 1, 0), np.float32)
        self._ticks = [np.empty((0, 2, ROWS + 1), np.float32)]
        self._windows = [np.empty((0, len(classifier.vocabulary.kinds)), np.float32)]

    def feed(self, samples: ArrayLike) -> None:
        if self._knows_rig:
            self._take(self._stream.feed(samples))
            if self._paper:
                self._windows += self._paper.feed(np.asarray(samples, np.float32))

    def finish(self) -> None:
        self._take(self._stream.finish())

    @property
    def heard_s(self) -> float:
        return TICK_S * sum(map(len, self._ticks))

    def window_probabilities(self) -> Floats:
        """(windows, classes). Window `i` starts at `i` hundredths of a second."""
        return _gathered(self._windows)

    def verdicts(
        self,
        spans_s: Iterable[tuple[float, float]],
        speeds_kmh: Iterable[float | None] | None = None,
    ) -> list[Verdict]:
        """Give each span's speed where it is known, and None or NaN where it is not."""
        if not self._knows_rig:
            return [Verdict(reason="other_rig") for _ in spans_s]
        knows_speed = self._classifier.vocabulary.knows_speed
        return [
            self._verdict(*span_s) if knows_speed(speed_kmh) else Verdict(reason="other_speed")
            for span_s, speed_kmh in zip_longest(spans_s, () if speeds_kmh is None else speeds_kmh)
        ]

    def _take(self, power: Floats) -> None:
        if not power.size:
            return
        picture = features.picture_of(power)
        self._unticked = np.hstack([self._unticked, picture])
        self._ticks.append(features.ticks_of(self._unticked))
        self._unticked = self._unticked[:, len(self._ticks[-1]) * features.TICK_COLUMNS :]
        if not self._paper:
            self._slide(np.hstack([self._unwindowed, picture]))

    def _slide(self, picture: Floats) -> None:
        if picture.shape[1] >= features.WINDOW_COLUMNS:
            self._windows.append(self._classifier.probabilities(picture[None, :ROWS]))
            picture = picture[:, len(self._windows[-1]) * features.HOP_COLUMNS :]
        self._unwindowed = picture

    def _verdict(self, start_s: float, end_s: float) -> Verdict:
        ticks = _gathered(self._ticks)
        if len(ticks) < FEWEST_TICKS or start_s > TICK_S * (len(ticks) + 1):
            return Verdict(reason="too_short")
        own, around = (
            _widened(ticks, start_s / TICK_S, end_s / TICK_S, count * PIECE_TICKS)
            for count in (1, SUSTAINED_PIECES)
        )
        if features.is_silent(own):
            return Verdict(reason="silent")
        first, last = ((time_s - WINDOW_S / 2) / HOP_S for time_s in (start_s, end_s))
        least = round(FEWEST_TICKS * TICK_S / HOP_S)
        probabilities = _widened(self.window_probabilities(), first, last, least).mean(axis=0)
        return self._if_familiar(probabilities, _prints(own), _prints(around))

    def _if_familiar(self, probabilities: Floats, own: Floats, around: Floats) -> Verdict:
        familiarity, best = self._classifier.familiarity, int(probabilities.argmax())
        distance = float(np.median(familiarity.distances(own, best)))
        # One familiar second amid strange sound is chance. Its neighbours may be of any class.
        if distance <= 1 < np.median(nearby := familiarity.distances(around, best)):
            for other in range(len(probabilities)):
                nearby = np.minimum(nearby, familiarity.distances(around, other))
            distance = max(distance, float(np.median(nearby)))
        if distance > 1:
            return Verdict(distance=distance, reason="unlike_training")
        kind = self._classifier.vocabulary.kinds[best]
        return Verdict(kind.surface, kind.tyre, min(float(probabilities[best]), 1.0), distance)


class _PaperWindows:
    def __init__(self, classifier: Classifier, rate_hz: float) -> None:
        self.classifier, self.rate_hz = classifier, rate_hz
        self.held: Floats = np.empty(0, np.float32)
        self.dropped = self.given = 0

    def feed(self, samples: Floats) -> list[Floats]:
        # Imported here, since the fast network needs neither PyWavelets nor OpenCV.
        from workers.acoustics.classifier.paper import images_of, levels_of

        self.held = np.concatenate([self.held, samples])
        length, hop = round(WINDOW_S * self.rate_hz), HOP_S * self.rate_hz
        numbers = self.given + np.arange(int(len(self.held) / hop) + 1)
        starts = np.rint(numbers * hop).astype(int) - self.dropped
        ready = starts[starts + length <= len(self.held)]
        found = []
        for first in range(0, len(ready), PAPER_BATCH):
            windows = sliding_window_view(self.held, length)[ready[first : first + PAPER_BATCH]]
            found.append(self.classifier.probabilities(images_of(levels_of(windows, self.rate_hz))))
        used = int(starts[len(ready)])
        self.held, self.dropped = self.held[used:], self.dropped + used
        self.given += len(ready)
        return found


def _gathered(parts: list[Floats]) -> Floats:
    if len(parts) > 1:
        parts[:] = [np.concatenate(parts)]
    return parts[0]


def _widened(series: Floats, first: float, last: float, least: int) -> Floats:
    """A span too short to judge borrows from its neighbours."""
    count = min(max(round(last - first), least), len(series))
    start = min(max(round((first + last - count) / 2), 0), len(series) - count)
    return series[start : start + count]


def _prints(ticks: Floats) -> Floats:
    seconds = np.array_split(ticks, max(1, round(len(ticks) / PIECE_TICKS)))
    return np.stack([features.print_of(second) for second in seconds])
