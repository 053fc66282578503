"""A run as the CSV that a logger writes: x forward, y left, z up."""

import datetime
from collections.abc import Sequence

import numpy as np
import polars as pl

from workers.geometry.centreline import WGS84, geodesic_distances
from workers.layers.motion import DOWN, NO_CHANGE, UP, Signal
from workers.layers.simulation.run import Run

LABELS = {NO_CHANGE: "layer not changed", UP: "layer up", DOWN: "layer down"}
NO_TARGET_MM = 8191
# A receiver's error wanders rather than jumps.
WANDER_S = 60.0


def csv_text(
    run: Run,
    line: Sequence[tuple[float, float]] = (),
    started: datetime.datetime | None = None,
    speed: bool = False,
    labels: bool = False,
    gps_error_m: float = 1.0,
) -> str:
    """`line` holds longitudes and latitudes from the road's 0 m on; it gives a fix each second."""
    motion = run.motion
    columns: dict[str, Signal | pl.Series] = {
        **_clock(motion.time_s, started),
        "ax (m/s2)": motion.forward_m_s2.round(3),
        "ay (m/s2)": motion.lateral_m_s2.round(3),
        "az (m/s2)": motion.up_m_s2.round(3),
        "gx (deg/s)": np.degrees(motion.roll_rate_rad_s).round(2),
        "gy (deg/s)": np.degrees(-motion.pitch_rate_rad_s).round(2),
        "gz (deg/s)": np.degrees(motion.yaw_rate_rad_s).round(2),
    }
    if motion.tof_m is not None:
        ranges_mm = np.nan_to_num(motion.tof_m * 1000, nan=NO_TARGET_MM)
        columns["distance (mm)"] = ranges_mm.round().astype(int)
    if speed and motion.speed_m_s is not None:
        columns["speed (m/s)"] = motion.speed_m_s.round(3)
    if len(line):
        columns["longitude"], columns["latitude"] = _fixes(run, line, gps_error_m)
    if labels and motion.labels is not None:
        columns["label"] = pl.Series(motion.labels).replace_strict(LABELS)
    return pl.DataFrame(columns).write_csv(datetime_format="%Y-%m-%dT%H:%M:%S%.3fZ")


def _clock(time_s: Signal, started: datetime.datetime | None) -> dict[str, Signal]:
    if started is None:
        return {"time (s)": time_s.round(4)}
    stamps_ms = (1000 * (started.timestamp() + time_s)).round().astype(np.int64)
    return {"time": stamps_ms.astype("datetime64[ms]")}


def _fixes(run: Run, line: Sequence[tuple[float, float]], error_m: float) -> list[Signal]:
    corners = np.transpose(line)
    corners_m = geodesic_distances(*corners)
    second = run.motion.time_s.astype(int)
    along_m = np.interp(np.arange(second[-1] + 1), run.motion.time_s, run.along_m)
    longitudes, latitudes = (np.interp(along_m, corners_m, values) for values in corners)
    bearings = 360 * np.arange(len(along_m)) / WANDER_S / 2 / np.pi
    fixes = WGS84.fwd(longitudes, latitudes, bearings, np.full(len(along_m), error_m))
    return [values.round(7)[second] for values in fixes[:2]]
