"""A whole drive cut into sections, each in a group."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workers.acoustics.flags import Faults
from workers.acoustics.frames import Frames
from workers.acoustics.sections.changes import SLOWEST_M_S, Change, ChangeDetector
from workers.acoustics.sections.groups import Signature, groups_of
from workers.acoustics.spec import DriveSettings
from workers.acoustics.spectra import Banks

BLOCK_FRAMES = 2000


@dataclass(frozen=True)
class Sections:
    edges_s: np.ndarray
    changes: list[Change]
    groups: list[int]

    def index_at(self, times_s: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges_s[1:-1], times_s)


def sections_of(
    frames: Frames, faults: Faults, speeds_m_s: np.ndarray, rate_hz: int, settings: DriveSettings
) -> Sections:
    heard = faults.is_road & ~(speeds_m_s < SLOWEST_M_S)
    times_s, speeds_m_s, timbre_db = (
        frames.times_s[heard],
        speeds_m_s[heard],
        frames.timbre_db[heard],
    )
    detector, changes = ChangeDetector(rate_hz, settings.least_change_db), []
    for first in range(0, len(times_s), BLOCK_FRAMES):
        block = slice(first, first + BLOCK_FRAMES)
        changes += detector.feed(times_s[block], speeds_m_s[block], timbre_db[block])
    changes += detector.finish()
    edges_s = np.array([0, *(change.time_s for change in changes), frames.edges_s[-1]])
    if not changes:
        return Sections(edges_s, [], [1])
    parts = (slice(*ends) for ends in pairwise(np.searchsorted(times_s, edges_s)))
    signatures = [Signature.of(timbre_db[part], speeds_m_s[part]) for part in parts]
    centres_hz = Banks.of(rate_hz).timbre_centres_hz
    return Sections(edges_s, changes, groups_of(signatures, centres_hz, settings.alike_db))
