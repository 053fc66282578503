"""Steps in the latest part of a log that is still being written."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workers.contract import InputFile, Row, ignore_progress
from workers.formats.json_output import plain
from workers.layers.logs import views
from workers.layers.logs.reading import Log
from workers.layers.logs.settings import LogSettings
from workers.layers.logs.timeline import LONGEST_GAP_S
from workers.layers.method import read_steps, step_rows
from workers.layers.spec import SPEC, SurveySettings

# A step is judged anew until it comes within LEAD_S of the window's start. Nearer than that, it
# could be the far side of a hump.
CONTEXT_S, LEAD_S = 45.0, 15.0
SAME_STEP_S = 1.0
TRACED_S, MOST_TRACED = 20.0, 130
MOST_STEPS_KEPT = 200
UNITS = ("accel_unit", "gyro_unit", "tof_unit")
MOUNTING = ("pitch_axis", "mounted_backwards")


@dataclass
class Bearings:
    """All that one window hands to the next, as plain JSON."""

    rate_hz: float = 100.0
    # The logger's clock at the start of the stream.
    zero_s: float | None = None
    # Where this window starts if no row was lost, and where the last one ended.
    start_s: float = 0.0
    followed_s: float = -1.0
    # What a window with no step in it could not tell.
    learnt: dict[str, Any] = field(default_factory=dict)
    steps: list[Row] = field(default_factory=list)
    forgotten_count: int = 0

    def skip(self, rows: int) -> None:
        self.start_s += rows / self.rate_hz

    def set_clock(self, log: Log) -> None:
        """The logger's clock takes in lost rows. Where it has been reset, the rows are counted."""
        if self.zero_s is not None and -0.5 < self._ahead_s(log) < LONGEST_GAP_S:
            self.start_s += max(self._ahead_s(log), 0)
        self.zero_s, self.rate_hz = log.start_s - self.start_s, log.motion.rate_hz

    def _ahead_s(self, log: Log) -> float:
        return log.start_s - (self.zero_s or 0) - self.start_s


@dataclass(frozen=True)
class Sight:
    shown: dict[str, Any]
    # Longitudes and latitudes since the last window.
    points: list[list[float]]


def in_own_frame(settings: dict[str, Any]) -> dict[str, Any]:
    """For rows made from a log that was already read: x is forward, and headings give units."""
    reading = LogSettings.model_fields.keys() - {"speed_m_s"}
    kept = {name: value for name, value in settings.items() if name not in reading}
    return kept | {"pitch_axis": "y"}


def look_at(window: InputFile, given: dict[str, Any], bearings: Bearings) -> Sight:
    """Brings `bearings` up to date."""
    settings = SPEC.parse_settings(bearings.learnt | given | {"start_time": None})
    assert isinstance(settings, SurveySettings)
    log, steps = read_steps([window], settings, ignore_progress)
    bearings.set_clock(log)
    sure = step_rows(log, [step for step in steps if not step.doubtful])
    _learn(bearings, log, bool(sure))
    _merge(bearings, [_step(row, bearings.start_s) for row in sure])
    shown = {
        "duration_s": round(bearings.start_s + log.motion.duration_s, 2),
        "step_count": bearings.forgotten_count + len(bearings.steps),
        "traces": _traces(log, bearings.start_s),
    }
    return Sight(shown, _points(log, bearings))


def _learn(bearings: Bearings, log: Log, has_step: bool) -> None:
    names = UNITS + MOUNTING if has_step else ()
    inferred = log.findings.inferred
    bearings.learnt |= {name: inferred[name] for name in names if name in inferred}


def _step(row: Row, start_s: float) -> Row:
    time_s = round(start_s + row["time_s"], 2)
    point = [row["longitude"], row["latitude"]] if row.get("longitude") is not None else None
    facts = {name: row[name] for name in ("direction", "step_mm")}
    return {"id": time_s, "time_s": time_s, "point": point, **facts}


def _merge(bearings: Bearings, found: list[Row]) -> None:
    open_s = bearings.start_s + LEAD_S if bearings.start_s else -np.inf
    steps = [step for step in bearings.steps if step["time_s"] < open_s + SAME_STEP_S]
    settled = list(steps)
    for step in found:
        if step["time_s"] >= open_s and not _same(step, settled):
            steps.append(step | {"id": (_same(step, bearings.steps) or step)["id"]})
    bearings.forgotten_count += len(steps[:-MOST_STEPS_KEPT])
    bearings.steps = steps[-MOST_STEPS_KEPT:]


def _same(step: Row, among: list[Row]) -> Row | None:
    alike = (other for other in among if other["direction"] == step["direction"])
    return next((it for it in alike if abs(it["time_s"] - step["time_s"]) < SAME_STEP_S), None)


def _traces(log: Log, start_s: float) -> dict[str, list[float | None]]:
    traces = views.traces(log)
    recent = np.flatnonzero(traces["time_s"] > log.motion.duration_s - TRACED_S)
    recent = recent[::-1][:: len(recent) // MOST_TRACED + 1][::-1]
    traces["time_s"] = traces["time_s"] + start_s
    names = ("time_s", "pitch_deg", "tof_mm", "speed_m_s")
    return {name: plain(traces[name][recent], 2) for name in names if name in traces}


def _points(log: Log, bearings: Bearings) -> list[list[float]]:
    if log.whereabouts is None:
        return []
    first_s = max(bearings.followed_s + 1 - bearings.start_s, 0)
    times_s = np.arange(first_s, log.motion.duration_s)
    fixes = log.whereabouts.at(times_s)
    known = np.isfinite(fixes.lon)
    if known.any():
        bearings.followed_s = float(bearings.start_s + times_s[known][-1])
    return np.column_stack([fixes.lon, fixes.lat])[known].tolist()
