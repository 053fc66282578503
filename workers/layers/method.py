"""From a robot's log to the layer changes that it drove over."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np

from workers.contract import Basis, InputFile, Notice, Outcome, Progress, Row, stage
from workers.formats.json_output import json_of, plain
from workers.layers.logs import views
from workers.layers.logs.reading import Log, read_log
from workers.layers.motion import RigGeometry
from workers.layers.spec import FINDINGS, TRACES, SurveySettings
from workers.layers.steps.detector import find_steps
from workers.layers.steps.facing import is_reversed
from workers.layers.steps.step import Step
from workers.learning.model import Model

SEEN_AHEAD = "Only so does the distance sensor see the ground rise before a step up."


def analyse(
    files: Sequence[InputFile],
    settings: SurveySettings,
    progress: Progress,
    model: Model | None,
) -> Outcome:
    log, steps = read_steps(files, settings, stage(progress, 0, 0.8))
    model = None if settings.detector == "physics" else model
    if model:
        # Imported here, since torch costs seconds and much memory.
        from workers.layers.networks.combining import steps_with_model

        detector = "model" if settings.detector == "model" else "confirm"
        steps = steps_with_model(log.motion, steps, model, detector, stage(progress, 0.8, 1))
    rows = step_rows(log, steps)
    sure = [row for row in rows if not row["doubt"]]
    traces = cache(partial(views.traces, log))
    return Outcome(
        values={
            "event_count": len(sure),
            "doubtful_count": len(rows) - len(sure),
            "duration_s": round(log.motion.duration_s, 2),
        },
        rows=[{name: it for name, it in row.items() if name != "doubt"} for row in sure],
        warnings=[*log.findings.notices, *_notices(log, settings, steps)],
        basis=Basis.INDICATIVE if model else Basis.MEASURED,
        other_bases={"duration_s": Basis.MEASURED},
        inferred=log.findings.inferred,
        artefacts={
            FINDINGS: lambda: json_of({"steps": rows, **views.account(log)}),
            TRACES: lambda: json_of({name: plain(each, 2) for name, each in traces().items()}),
            "survey.png": lambda: views.picture(traces(), steps, log.findings.name),
        },
    )


def read_steps(
    files: Sequence[InputFile], settings: SurveySettings, progress: Progress
) -> tuple[Log, list[Step]]:
    log, steps = _read(files, settings, stage(progress, 0, 0.9))
    if settings.mounted_backwards is None and is_reversed(log.motion, steps):
        backwards = not log.findings.inferred.get("mounted_backwards")
        turned = settings.model_copy(update={"mounted_backwards": backwards})
        del log
        log, steps = _read(files, turned, stage(progress, 0.9, 1))
        log.findings.infer("mounted_backwards", backwards, SEEN_AHEAD)
    return log, steps


def _read(
    files: Sequence[InputFile], settings: SurveySettings, progress: Progress
) -> tuple[Log, list[Step]]:
    log = read_log(files, settings, stage(progress, 0, 0.75))
    geometry = RigGeometry(settings.wheelbase_m, settings.tof_ahead_m, settings.wheel_radius_m)
    return log, find_steps(log.motion, geometry, stage(progress, 0.75, 1))


def step_rows(log: Log, steps: list[Step]) -> list[Row]:
    rows = [{name: _rounded(it) for name, it in asdict(step).items()} for step in steps]
    if log.whereabouts:
        fixes = log.whereabouts.at(np.array([step.time_s for step in steps]))
        places = zip(plain(fixes.lon, 8), plain(fixes.lat, 8), strict=True)
        for row, (lon, lat) in zip(rows, places, strict=True):
            row |= {"longitude": lon, "latitude": lat}
    first = ("time_s", "direction", "step_mm")
    return [{name: row[name] for name in first} | row for row in rows]


def _rounded(value: Any) -> Any:
    return round(float(value), 3) if isinstance(value, float | np.floating) else value


def _notices(log: Log, settings: SurveySettings, steps: list[Step]) -> list[Notice]:
    doubtful = [step for step in steps if step.doubtful]
    sure = [step for step in steps if not step.doubtful]
    notices = []
    if doubtful:
        times = ", ".join(f"{step.time_s:.1f}" for step in doubtful[:10])
        more = f" and {len(doubtful) - 10} more" * (len(doubtful) > 10)
        message = f"Doubtful changes, which are not counted, lie at {times} s{more}."
        notices.append(Notice("doubtful_steps", message))
    if sure and settings.pitch_axis is None:
        message = (
            f"Up and down rest on the sensor's {log.axes[0]} axis pointing forward. Check one "
            "step that you know, then give the pitch axis or save it in a rig."
        )
        notices.append(Notice("axes_inferred", message))
    if unsized := sum(step.step_mm is None for step in sure):
        message = (
            f"There is no height for {unsized} of the steps. A sure height takes the "
            "speed, or a distance sensor with its place on the robot and the wheelbase."
        )
        notices.append(Notice("no_heights", message))
    is_ranged = log.motion.tof_m is not None and settings.wheelbase_m
    if len(sure) > unsized and log.speed_source == "gps" and not is_ranged:
        message = "Heights rest on GPS speed, which is rough at a walk. Give the driving speed."
        notices.append(Notice("speed_from_gps", message))
    return notices
