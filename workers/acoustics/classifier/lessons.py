"""The training sound, in the form that each network learns from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from workers.acoustics.classifier import features, paper
from workers.acoustics.classifier.allowances import ROW_DB, SHIFT_ROWS, TILT_DB
from workers.acoustics.classifier.baseline import clues_of
from workers.acoustics.classifier.features import HOP_COLUMNS, ROWS, TYRE_ROWS, WINDOW_COLUMNS
from workers.acoustics.classifier.labels import Kind
from workers.acoustics.classifier.morlet import Floats
from workers.acoustics.classifier.pieces import Piece
from workers.learning.loop import Batch

# Eight windows, which share the trunk in training too.
CROP_COLUMNS = WINDOW_COLUMNS + 7 * HOP_COLUMNS
PAPER_WINDOWS_PER_PIECE = 8
MOST_VALIDATION_SOUNDS = 512
# Within one drive, sound this far apart counts as heard in different places.
PLACE_S = 10.0


@dataclass(frozen=True)
class Lesson:
    kind: Kind
    place: tuple[str, int]
    speed_kmh: float
    clues: tuple[float, float, float]
    print: Floats
    # Rows by columns in dB for the fast network; some windows' colour levels for the paper's.
    picture: np.ndarray


def lessons_from(pieces: Iterable[Piece], network: str) -> list[Lesson]:
    """Silence, such as an unused channel's, teaches nothing."""
    lessons = []
    for piece in pieces:
        picture = features.picture_of_clip(piece.samples, piece.rate_hz)
        ticks = features.ticks_of(picture)
        if len(ticks) < 2 or features.is_silent(ticks):
            continue
        kept = _paper_levels(piece) if network == "paper" else picture[:ROWS].astype(np.float16)
        place = piece.example.group, int(piece.start_s / PLACE_S)
        clues, sound_print = clues_of(piece), features.print_of(ticks)
        lessons.append(Lesson(piece.kind, place, piece.speed_kmh, clues, sound_print, kept))
    return lessons


def _paper_levels(piece: Piece) -> np.ndarray:
    windows = sliding_window_view(piece.samples, round(features.WINDOW_S * piece.rate_hz))
    starts = np.linspace(0, len(windows) - 1, PAPER_WINDOWS_PER_PIECE).astype(int)
    return paper.levels_of(windows[starts], piece.rate_hz)


class Batches:
    """Every class is drawn equally often, however much of it was labelled."""

    def __init__(self, lessons: list[Lesson], kinds: list[Kind], settings: Any) -> None:
        by_kind = [[each.picture for each in lessons if each.kind == kind] for kind in kinds]
        self.pictures = {number: some for number, some in enumerate(by_kind) if some}
        self.size, self.is_paper = settings.batch_size, settings.network == "paper"
        self.fixed_count = min(MOST_VALIDATION_SOUNDS, PAPER_WINDOWS_PER_PIECE * len(lessons))

    def varied(self, rng: np.random.Generator) -> Batch:
        inputs, classes = self._draw(rng)
        return torch.from_numpy(inputs if self.is_paper else _varied(inputs, rng)), classes

    def fixed(self) -> Iterator[Batch]:
        rng = np.random.default_rng(0)
        for _ in range(0, self.fixed_count, self.size):
            inputs, classes = self._draw(rng)
            yield torch.from_numpy(inputs), classes

    def _draw(self, rng: np.random.Generator) -> tuple[np.ndarray, torch.Tensor]:
        classes = np.resize(rng.permutation(list(self.pictures)), self.size)
        chosen = [some[rng.integers(len(some))] for some in map(self.pictures.__getitem__, classes)]
        if self.is_paper:
            inputs = paper.images_of(np.stack([each[rng.integers(len(each))] for each in chosen]))
        else:
            inputs = np.stack([_crop(each, rng) for each in chosen], dtype=np.float32)
        return inputs, torch.from_numpy(classes)


def _crop(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    first = rng.integers(picture.shape[1] - CROP_COLUMNS + 1)
    return picture[:, first : first + CROP_COLUMNS]


def _varied(pictures: Floats, rng: np.random.Generator) -> Floats:
    count, rows = len(pictures), np.arange(ROWS)
    spectra, shifts = pictures.mean(axis=2), rng.normal(0, SHIFT_ROWS, count)
    shifted = [np.interp(rows + by, rows, each) for each, by in zip(spectra, shifts, strict=True)]
    change_db = np.stack(shifted) - spectra + TILT_DB * rng.normal(size=(count, 1))
    change_db += rng.normal(0, ROW_DB, (count, ROWS)) * rng.random((count, 1))
    change_db -= change_db[:, TYRE_ROWS].mean(axis=1, keepdims=True)
    return pictures + change_db[:, :, None].astype(np.float32)
