"""A log as the networks see it: seven channels, in windows of 50 samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from workers.layers.motion import DOWN, UP, Motion, Signal
from workers.layers.networks.spec import NETWORKS, SENSOR_SETS
from workers.layers.signals import means_between

WINDOW = 50
# Classes, in the order of a network's outputs.
CLASSES = ("not changed", "up", "down")
CLASS_OF_LABEL = {UP: 1, DOWN: 2}
# Accelerations, rates and distance, in the paper's frame: x to the side, y forward and z up.
CHANNELS = {"motion": [0, 1, 2, 3, 4, 5], "all": [0, 1, 2, 3, 4, 5, 6], "three": [2, 3, 6]}
DISTANCE = 6


class Design(BaseModel, frozen=True):
    """All that it takes to rebuild a network and to cut its windows."""

    network: str = Field(pattern=f"^({'|'.join(NETWORKS)})$")
    sensors: str = Field(pattern=f"^({'|'.join(SENSOR_SETS)})$")
    window_s: float = Field(ge=0.2, le=60)
    stride_s: float = Field(gt=0, le=10)

    @property
    def rate_hz(self) -> float:
        return WINDOW / self.window_s

    @property
    def stride(self) -> int:
        return max(1, round(self.stride_s * self.rate_hz))

    @property
    def needs_distance(self) -> bool:
        return DISTANCE in CHANNELS[self.sensors]

    @property
    def name(self) -> str:
        return f"{NETWORKS[self.network]} on {SENSOR_SETS[self.sensors]}"


@dataclass(frozen=True)
class Windows:
    """Overlapping windows, held as their starts in one array of samples."""

    samples: NDArray[np.float32]
    starts: NDArray[np.intp]
    # Of each window's middle.
    time_s: Signal
    classes: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, places: np.ndarray | slice) -> NDArray[np.float32]:
        return self.samples[self.starts[places, None] + np.arange(WINDOW)]

    @classmethod
    def joined(cls, runs: Sequence["Windows"]) -> "Windows":
        """No window spans two runs."""
        offsets = np.cumsum([0, *(len(run.samples) for run in runs[:-1])])
        return cls(
            np.concatenate([run.samples for run in runs]),
            np.concatenate(
                [run.starts + offset for run, offset in zip(runs, offsets, strict=True)]
            ),
            np.concatenate([run.time_s for run in runs]),
            np.concatenate([run.classes for run in runs]),
        )


def has_distance(motion: Motion) -> bool:
    return motion.tof_m is not None and bool(np.isfinite(motion.tof_m).any())


def cut_windows(motion: Motion, design: Design) -> Windows:
    """Each takes its middle sample's label. Past the log's ends the ground is taken as level."""
    count = max(int(motion.duration_s * design.rate_hz), 1)
    borders = np.minimum(np.arange(count + 1) * motion.rate_hz / design.rate_hz, len(motion))
    signals = _signals(motion)
    samples = np.transpose([_levelled(signals[each], borders) for each in CHANNELS[design.sensors]])
    starts = np.arange(0, count, design.stride)
    middles = ((borders[starts] + borders[starts + 1]) / 2).astype(int)
    classes = np.zeros(len(starts), np.int64)
    for label, number in CLASS_OF_LABEL.items() if motion.labels is not None else ():
        classes[motion.labels[middles] == label] = number  # type: ignore[index]
    padded = np.pad(samples.astype(np.float32), ((WINDOW // 2, WINDOW // 2), (0, 0)))
    return Windows(padded, starts, motion.start_s + middles / motion.rate_hz, classes)


def _signals(motion: Motion) -> list[Signal]:
    return [
        motion.lateral_m_s2,
        motion.forward_m_s2,
        motion.up_m_s2,
        motion.pitch_rate_rad_s,
        motion.roll_rate_rad_s,
        motion.yaw_rate_rad_s,
        np.empty(0) if motion.tof_m is None else motion.tof_m,
    ]


def _levelled(values: Signal, borders: Signal) -> Signal:
    """Means between borders, less their median: bias and mounting differ from rig to rig."""
    is_read = np.isfinite(values)
    if not is_read.all():
        values = np.interp(np.arange(len(values)), np.flatnonzero(is_read), values[is_read])
    means = means_between(values, borders)
    return means - np.median(means)
