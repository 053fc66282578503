"""Resampling of a stream, with librosa's resampler."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr


def resampled(blocks: Iterable[np.ndarray], from_hz: float, to_hz: float) -> Iterator[np.ndarray]:
    """One channel's float32 blocks, as `librosa.resample` would give them for the whole.

    librosa's own wrapper around soxr cannot stream, and importing it compiles for many seconds.
    """
    if from_hz == to_hz:
        yield from blocks
        return
    stream = soxr.ResampleStream(from_hz, to_hz, 1, dtype="float32", quality="HQ")
    for block in blocks:
        if len(ready := stream.resample_chunk(np.ascontiguousarray(block, np.float32))):
            yield ready
    if len(rest := stream.resample_chunk(np.empty(0, np.float32), last=True)):
        yield rest
