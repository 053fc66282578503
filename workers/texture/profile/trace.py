"""A profile that has been read, checked and had its spacing measured."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

import numpy as np

from workers.refusals import CannotAnalyse, CannotRead
from workers.texture import mpd
from workers.texture.mpd import Floats
from workers.texture.profile.dropouts import blank_plateaus
from workers.texture.profile.reading import Reading
from workers.texture.profile.spool import Spool

LONGEST_KM = 500
LONGEST_FOR_ITS_SAMPLES = 20
BYTES_IN_MEMORY = 64 * 1024**2
# An odometer may roll back a little. Beyond that, only a file of this size is worth sorting.
MOST_SETBACK_MM, MOST_SAMPLES_SORTED = 100.0, 1_000_000
PROBE_COUNT, PROBE_MM = 7, 1000.0
WINDOW_VALUES = 250_000


@dataclass(frozen=True)
class Trace:
    spool: Spool
    spacing_mm: float

    @property
    def length_mm(self) -> float:
        return self.spool.length_mm

    @property
    def height_count(self) -> int:
        return self.spool.width - 1

    @property
    def window_mm(self) -> float:
        """As many whole segments as are comfortable to hold at once."""
        length_mm = WINDOW_VALUES * self.spacing_mm / self.height_count
        return max(length_mm // mpd.SEGMENT_MM, 1) * mpd.SEGMENT_MM

    def between(self, from_mm: float, to_mm: float) -> tuple[Floats, Floats]:
        """Distances, and a row of heights for each column."""
        samples = self.spool.between(from_mm, to_mm)
        distance_mm, heights_mm = samples[0], samples[1:]
        if self.spacing_mm == mpd.bin_width_mm(self.spacing_mm):
            # A distance rounded upwards in the file must not slip into the next bin.
            distance_mm = np.rint(distance_mm / self.spacing_mm) * self.spacing_mm
        for line_mm in heights_mm:
            blank_plateaus(line_mm)
        return distance_mm, heights_mm


@contextmanager
def stored_trace(name: str, reading: Reading) -> Iterator[Trace]:
    with SpooledTemporaryFile(BYTES_IN_MEMORY) as storage:
        spool = Spool(storage, len(reading.height_columns))
        for block in reading.blocks:
            spool.append(block)
            _refuse_runaway(name, spool)
        yield Trace(spool, _checked_spacing_mm(name, spool))


def too_short(name: str, length_mm: float) -> CannotAnalyse:
    return CannotAnalyse(
        "too_short",
        f"{name} gives {length_mm:.4g} mm of profile, and one segment needs 100 mm. Check that "
        "the file is complete, and check the unit of distance and any trim.",
    )


def refuse_mostly_gaps(name: str, trace: Trace, length_mm: float) -> None:
    """Gaps take as long to work through as samples, and could give no result."""
    sampled_mm = trace.spool.sample_count * trace.spacing_mm
    if length_mm > LONGEST_FOR_ITS_SAMPLES * sampled_mm:
        raise CannotAnalyse(
            "mostly_gaps",
            f"{name} spans {length_mm / 1000:,.1f} m, but has samples for only "
            f"{sampled_mm / 1000:,.1f} m of that. Look for a stray distance, or send each stretch "
            "as a file of its own.",
        )


def _refuse_runaway(name: str, spool: Spool) -> None:
    if not spool.length_mm <= LONGEST_KM * 1e6:
        raise CannotRead(
            "too_long",
            f"{name} spans over {LONGEST_KM} km. Check the unit of distance and look for a "
            "stray distance, or split the run.",
        )
    if spool.setback_mm > MOST_SETBACK_MM and spool.sample_count > MOST_SAMPLES_SORTED:
        raise _out_of_order(name, spool)


def _out_of_order(name: str, spool: Spool) -> CannotRead:
    return CannotRead(
        "distance_goes_back",
        f"The distance in {name} goes back by up to {spool.setback_mm / 1000:.3f} m, so it seems "
        "to hold several runs or the lines of a scan. Send each run as a file of its own.",
    )


def _checked_spacing_mm(name: str, spool: Spool) -> float:
    if spool.setback_mm > MOST_SETBACK_MM and not _is_one_run_once_sorted(spool):
        raise _out_of_order(name, spool)
    if spool.length_mm < mpd.SHORTEST_SEGMENT_MM:
        raise too_short(name, spool.length_mm)
    spacing_mm = _measure_spacing_mm(spool)
    if spacing_mm > mpd.COARSEST_SPACING_MM:
        raise CannotAnalyse(
            "too_coarse",
            f"{name} has a sample every {spacing_mm:.4g} mm, and texture needs one at least every "
            "1 mm. Check the unit of distance, or export the texture laser's raw profile.",
        )
    return spacing_mm


def _is_one_run_once_sorted(spool: Spool) -> bool:
    """Runs that overlap leave repeated or uneven steps."""
    steps_mm = np.diff(spool.between(0, spool.length_mm)[0])
    return bool(np.mean(steps_mm <= 0.75 * np.percentile(steps_mm, 90)) < 0.001)


def _measure_spacing_mm(spool: Spool) -> float:
    """Also respaces samples whose distances were written with too few decimals."""
    starts_mm = np.linspace(0, max(spool.length_mm - PROBE_MM, 0), PROBE_COUNT)
    steps_mm = np.concatenate([np.diff(spool.between(s, s + PROBE_MM)[0]) for s in starts_mm])
    mean_mm = spool.length_mm / (spool.sample_count - 1)
    moves_mm = steps_mm[steps_mm > 0]
    if not moves_mm.size:
        return mean_mm
    usual_mm = float(np.median(moves_mm))
    repeats = moves_mm.size < 0.9 * steps_mm.size and not spool.setback_mm
    if repeats and spool.worst_departure_from_even_mm() <= 1.5 * usual_mm:
        spacing_mm = _nominal_mm(mean_mm, tolerance=usual_mm / spool.length_mm * 1.5)
        spool.space_evenly(spacing_mm)
        return spacing_mm
    # Gaps say nothing about the spacing, but the jitter of rounded distances must average out.
    return _nominal_mm(float(moves_mm[moves_mm < 1.75 * usual_mm].mean()), tolerance=1e-3)


def _nominal_mm(spacing_mm: float, tolerance: float) -> float:
    near = (bin_mm for bin_mm in (0.5, 1.0) if abs(spacing_mm / bin_mm - 1) <= tolerance)
    return next(near, spacing_mm)
