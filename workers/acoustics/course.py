"""How fast and how far the vehicle went in each frame: from a track, from settings, or unknown."""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import gaussian_filter1d

from workers.acoustics.alignment import Alignment
from workers.acoustics.frames import Frames
from workers.acoustics.spec import DriveSettings
from workers.acoustics.spectra import FRAME_S
from workers.contract import Notice
from workers.refusals import CannotAnalyse

FASTEST_KMH = 250
SMOOTHING_S = (0.5, 4.0)
STEADY = Notice(
    "steady_speed_assumed",
    "With no track, the speed is taken as steady. Where it was not, places and corrected levels "
    "are off.",
)


@dataclass(frozen=True)
class Course:
    """Speeds are by frame, and NaN where unknown. Distances are at the frames' edges."""

    edges_s: np.ndarray
    speeds_m_s: np.ndarray
    driven_m: np.ndarray
    alignment: Alignment
    # Where distance 0 is, and 1 or -1 for the way that chainage runs.
    chainage: tuple[float, float] | None = None
    notices: list[Notice] = field(default_factory=list)

    @property
    def measured_speeds_m_s(self) -> np.ndarray:
        """A stated speed says nothing of how the speed varied."""
        return self.speeds_m_s if self.alignment.track else np.full_like(self.speeds_m_s, np.nan)

    def places(self, times_s: np.ndarray) -> dict[str, np.ndarray]:
        """Those of `m`, `lon`, `lat` and `chainage_m` that this course knows."""
        found = {"m": np.interp(times_s, self.edges_s, self.driven_m)}
        if track := self.alignment.track:
            # A frame whose middle has a fix may begin before the track, or end after it.
            instants = self.alignment.start_s + times_s
            for nudge_s in (-FRAME_S, 2 * FRAME_S):
                instants[~track.covers(instants)] += nudge_s
            at = track.at(instants)
            found |= {"lon": at.lon, "lat": at.lat}
        elif self.chainage:
            found["chainage_m"] = self.chainage[0] + self.chainage[1] * found["m"]
        return found if np.isfinite(self.speeds_m_s).any() else {}


def course_of(frames: Frames, alignment: Alignment, settings: DriveSettings) -> Course:
    edges_s = frames.edges_s
    if alignment.track:
        at = alignment.track.at(alignment.start_s + frames.times_s)
        known = at.speed_m_s <= FASTEST_KMH / 3.6
        if not known.any():
            raise _too_fast(f"{alignment.track.name} moves at", "the times in the track")
        speeds = _smoothed(np.where(known, at.speed_m_s, np.nan))
        across_m = np.interp(edges_s, frames.times_s[known], at.distance_m[known])
        steps_m = np.where(known, speeds * frames.seconds, np.diff(across_m))
        return Course(edges_s, speeds, np.r_[0, np.cumsum(steps_m)], alignment)
    velocity = _stated_velocity_m_s(float(edges_s[-1]), settings)
    start_m = settings.start_chainage_m
    return Course(
        edges_s,
        speeds_m_s=np.full(len(frames), abs(velocity)),
        driven_m=abs(velocity) * edges_s,
        alignment=alignment,
        chainage=None if start_m is None else (start_m, float(np.sign(velocity))),
        notices=[] if np.isnan(velocity) else [STEADY],
    )


def _stated_velocity_m_s(duration_s: float, settings: DriveSettings) -> float:
    if settings.start_chainage_m is None or settings.end_chainage_m is None:
        return (settings.speed_kmh or np.nan) / 3.6
    length_m = settings.end_chainage_m - settings.start_chainage_m
    if 3.6 * abs(length_m) / duration_s > FASTEST_KMH:
        cause = f"{abs(length_m):,.0f} m in {duration_s:,.1f} s would be"
        raise _too_fast(cause, "the start and end chainage")
    return length_m / duration_s


def _too_fast(cause: str, suspect: str) -> CannotAnalyse:
    return CannotAnalyse("impossible_speed", f"{cause} over {FASTEST_KMH} km/h. Check {suspect}.")


def _smoothed(speeds_m_s: np.ndarray) -> np.ndarray:
    """The more the receiver jitters, the longer. A tenth of the speed is 1.2 dB."""
    known = np.isfinite(speeds_m_s)
    bends = np.abs(np.diff(speeds_m_s[:: round(1 / FRAME_S)], 2))
    jitter_m_s = np.median(bends[np.isfinite(bends)]) / 1.6 if np.isfinite(bends).any() else 0
    frames = np.clip(2.8 * jitter_m_s ** (2 / 3), *SMOOTHING_S) / FRAME_S
    sums, weights = gaussian_filter1d([np.nan_to_num(speeds_m_s), known * 1.0], frames, axis=1)
    return np.where(known, sums / np.maximum(weights, 1e-9), np.nan)
