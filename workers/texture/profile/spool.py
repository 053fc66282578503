"""A profile's samples, held on disk when they are many, and fetched by distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from workers.refusals import CannotAnalyse
from workers.texture.mpd import ROUNDING, Floats

CHUNK_SAMPLES = 32_768
MOST_VALUES_AT_ONCE = 16_000_000


@dataclass(frozen=True)
class _Chunk:
    offset: int
    size: int
    least_mm: float
    most_mm: float


class Spool:
    """Row 0 of a block is distance. Distances fetched are measured from the least one stored."""

    def __init__(self, storage: IO[bytes], height_count: int):
        self._storage = storage
        self._chunks: list[_Chunk] = []
        self.width = 1 + height_count
        self.sample_count = 0
        self._least_mm, self._most_mm = np.inf, -np.inf
        # How far the distance ever falls behind the furthest point reached before it.
        self.setback_mm = 0.0

    @property
    def length_mm(self) -> float:
        return self._most_mm - self._least_mm

    def append(self, block: Floats) -> None:
        for start in range(0, block.shape[1], CHUNK_SAMPLES):
            samples = block[:, start : start + CHUNK_SAMPLES]
            self._note_setback(samples[0])
            self._chunks.append(self._write(samples, self.sample_count * self.width * 8))
            self.sample_count += samples.shape[1]
            self._least_mm = min(self._least_mm, self._chunks[-1].least_mm)
            self._most_mm = max(self._most_mm, self._chunks[-1].most_mm)

    def between(self, from_mm: float, to_mm: float) -> Floats:
        """In order of distance, with both ends included."""
        least_mm, most_mm = self._least_mm + from_mm - ROUNDING, self._least_mm + to_mm + ROUNDING
        chunks = [c for c in self._chunks if c.most_mm >= least_mm and c.least_mm <= most_mm]
        if sum(chunk.size for chunk in chunks) * self.width > MOST_VALUES_AT_ONCE:
            raise CannotAnalyse(
                "too_dense",
                f"Millions of samples crowd together near {from_mm / 1000:g} m. Check the unit "
                "of distance, and remove rows logged while standing still.",
            )
        samples = np.hstack([np.empty((self.width, 0)), *map(self._read, chunks)])
        if self.setback_mm:
            samples = samples[:, np.argsort(samples[0], kind="stable")]
        samples = samples[:, slice(*np.searchsorted(samples[0], [least_mm, most_mm]))]
        samples[0] -= self._least_mm
        return samples

    def worst_departure_from_even_mm(self) -> float:
        return max(float(np.abs(s[0] - even_mm).max()) for _, s, even_mm in self._beside_even())

    def space_evenly(self, spacing_mm: float) -> None:
        for index, samples, _ in self._beside_even():
            chunk = self._chunks[index]
            samples[0] = self._numbers_of(chunk) * spacing_mm
            self._chunks[index] = self._write(samples, chunk.offset)
        self._least_mm, self._most_mm = 0.0, self._chunks[-1].most_mm

    def _beside_even(self) -> Iterator[tuple[int, Floats, Floats]]:
        step_mm = self.length_mm / (self.sample_count - 1)
        for index, chunk in enumerate(self._chunks):
            yield index, self._read(chunk), self._least_mm + self._numbers_of(chunk) * step_mm

    def _numbers_of(self, chunk: _Chunk) -> Floats:
        return np.arange(chunk.size, dtype=float) + chunk.offset // (self.width * 8)

    def _note_setback(self, distance_mm: Floats) -> None:
        if distance_mm[0] < self._most_mm or (distance_mm[1:] < distance_mm[:-1]).any():
            furthest_mm = np.maximum(np.maximum.accumulate(distance_mm), self._most_mm)
            self.setback_mm = max(self.setback_mm, float((furthest_mm - distance_mm).max()))

    def _write(self, samples: Floats, offset: int) -> _Chunk:
        self._storage.seek(offset)
        self._storage.write(samples.tobytes())
        return _Chunk(offset, samples.shape[1], float(samples[0].min()), float(samples[0].max()))

    def _read(self, chunk: _Chunk) -> Floats:
        self._storage.seek(chunk.offset)
        data = bytearray(self._storage.read(chunk.size * self.width * 8))
        return np.frombuffer(data).reshape(self.width, -1)
