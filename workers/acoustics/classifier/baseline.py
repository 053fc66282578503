"""The classifier to beat: it knows a second's loudness, speed and microphone, and nothing else."""

import zlib
from dataclasses import dataclass

import numpy as np

from workers.acoustics.classifier.pieces import Piece

NEIGHBOURS = 15
# Tyre noise grows by about this for ten times the speed.
DB_PER_DECADE = 30.0
OTHER_MICROPHONE_DB = 100.0


def clues_of(piece: Piece) -> tuple[float, float, float]:
    """The level, the level that the speed accounts for (NaN if unknown), and the microphone."""
    speed_db = DB_PER_DECADE * np.log10(np.maximum(piece.speed_kmh, 1))
    return piece.level_db, float(speed_db), zlib.crc32(piece.microphone.encode())


@dataclass(frozen=True)
class Baseline:
    clues: np.ndarray
    classes: np.ndarray

    def class_of(self, piece: Piece) -> int:
        """The nearest seconds vote, each class with the same weight in all."""
        level, speed, microphone = np.nan_to_num(self.clues - clues_of(piece)).T
        distances = np.hypot(level - speed, speed / 3) + OTHER_MICROPHONE_DB * (microphone != 0)
        sizes = np.bincount(self.classes)
        voters = self.classes[np.argsort(distances)[: min(NEIGHBOURS, sizes.min())]]
        return int(np.argmax(np.bincount(voters, minlength=len(sizes)) / sizes))
