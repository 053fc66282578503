"""A log, thinned for plotting and for placing on the road."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from workers.formats.json_output import plain
from workers.layers.logs.reading import Log
from workers.layers.logs.timeline import Floats
from workers.layers.logs.travel import passes_s
from workers.layers.motion import DOWN, UP, Motion, Signal
from workers.layers.signals import marked_runs
from workers.layers.steps.step import Step
from workers.layers.steps.trace import CELL_M, Tracer

PLOTTED_HZ, MOST_PLOTTED = 12.0, 45_000
MOST_ROUTE_POINTS = 15_000
# Tilt is shown from its median over this long, so that the gyroscope's drift is not.
LEVEL_OVER_S = 20.0
TRACED_SAMPLES = 100_000
MOST_SPANS = 5000


def traces(log: Log) -> dict[str, Signal]:
    motion = log.motion
    every = max(round(motion.rate_hz / PLOTTED_HZ), math.ceil(len(motion) / MOST_PLOTTED), 1)
    blank = 0.0 if motion.gap is None else np.where(motion.gap[::every], np.nan, 0.0)
    found = {
        "time_s": np.arange(0, len(motion), every) / motion.rate_hz,
        "pitch_deg": _tilt_deg(motion.pitch_rate_rad_s, motion.rate_hz, every) + blank,
        "roll_deg": _tilt_deg(motion.roll_rate_rad_s, motion.rate_hz, every) + blank,
        "up_m_s2": motion.up_m_s2[::every] + blank,
    }
    if motion.tof_m is not None:
        found["tof_mm"] = motion.tof_m[::every].astype(float) * 1000
    if motion.speed_m_s is not None and log.speed_source != "given":
        found["speed_m_s"] = motion.speed_m_s[::every].astype(float)
    return found


def _tilt_deg(rate: Signal, rate_hz: float, every: int) -> Floats:
    angle = np.cumsum(rate, dtype=float)[::every] / rate_hz
    apart = max(min(round(rate_hz / every), len(angle) - 1), 1)
    angle -= np.median(angle[apart:] - angle[:-apart]) / apart * np.arange(len(angle))
    window = min(round(LEVEL_OVER_S * rate_hz / every), len(angle) - 1) | 1
    return np.degrees(angle - median_filter(angle, window, mode="reflect"))


def account(log: Log) -> dict[str, Any]:
    """How the log was read, and where the robot went."""
    motion, where = log.motion, log.whereabouts
    count = min(math.ceil(motion.duration_s), MOST_ROUTE_POINTS) + 1
    time_s = np.linspace(0, (len(motion) - 1) / motion.rate_hz, count)
    route = {"time_s": plain(time_s, 2), "driven_m": plain(_driven_m(motion, time_s), 2)}
    if where:
        fixes = where.at(time_s)
        route |= {"lon": plain(fixes.lon, 8), "lat": plain(fixes.lat, 8)}
    return {
        "route": route,
        "passes_s": passes_s(where, motion),
        "accuracy_m": where.track.usual_accuracy_m if where else None,
        "start_s": log.start_s,
        "clock": log.clock,
        "rate_hz": motion.rate_hz,
        "axes": log.axes,
        "speed_source": log.speed_source,
        "headings": log.headings,
        "reasons": log.findings.reasons,
        "gaps_s": [] if motion.gap is None else _spans_s(motion.gap, motion.rate_hz),
        "labels": None if motion.labels is None else _labels(motion.labels, motion.rate_hz),
    }


def _driven_m(motion: Motion, time_s: Floats) -> Floats:
    """Forwards less backwards. With no speed it is at a nominal one, and only its shares hold."""
    tracer, times, driven = Tracer(), [np.zeros(1)], [np.zeros(1)]
    for start in range(0, len(motion), TRACED_SAMPLES):
        block = motion.block(start, start + TRACED_SAMPLES)
        cells = tracer.trace(block, slice(0, len(block)))
        if len(cells):
            times.append(np.array(cells.time_s[::-10][::-1]))
            driven.append(driven[-1][-1] + (np.cumsum(cells.heading) * CELL_M)[::-10][::-1])
    return np.interp(time_s, np.concatenate(times), np.concatenate(driven))


def _spans_s(marked: NDArray[np.bool_], rate_hz: float) -> list[list[float]]:
    return (marked_runs(marked)[:MOST_SPANS] / rate_hz).round(3).tolist()


def _labels(labels: NDArray[np.int8], rate_hz: float) -> list[list[Any]]:
    named = ((UP, "up"), (DOWN, "down"))
    return sorted(
        [*span, name] for code, name in named for span in _spans_s(labels == code, rate_hz)
    )


def picture(plotted: dict[str, Signal], steps: Sequence[Step], title: str) -> bytes:
    # Imported here, since only the command line asks for a picture.
    from matplotlib.figure import Figure

    names = {"pitch_deg": "Pitch (°)", "tof_mm": "Distance (mm)", "speed_m_s": "Speed (m/s)"}
    shown = [key for key in names if key in plotted]
    figure = Figure((11, 1.5 + 1.8 * len(shown)), layout="constrained")
    panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    for panel, key in zip(panels, shown, strict=True):
        panel.plot(plotted["time_s"], plotted[key], linewidth=0.8)
        panel.set_ylabel(names[key])
    for step in steps[:300]:
        panels[0].axvspan(
            step.start_s, step.end_s, color="grey" if step.doubtful else "C1", alpha=0.25
        )
        label = f"{step.direction} {step.step_mm or 0:.0f}".removesuffix(" 0") + "?" * step.doubtful
        panels[0].text(
            step.time_s, 1.01, label, ha="center", transform=panels[0].get_xaxis_transform()
        )
    panels[-1].set_xlabel("Time (s)")
    figure.suptitle(title, parse_math=False)
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110)
    return stream.getvalue()
