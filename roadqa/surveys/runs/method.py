"""`survey` in the app. Each pass of a run is a test, since the way back may be in another lane."""

import datetime as dt
from pathlib import PurePath
from zoneinfo import ZoneInfo

import numpy as np

from roadqa.jobs.handlers import register_warm_up
from roadqa.projects.following import place_route
from roadqa.projects.models import Project, Site, Source
from roadqa.projects.placing import settle
from roadqa.results.details import Details
from roadqa.results.findings import Analysed, Finding
from roadqa.results.models import Analysis, Submission, Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import Method, register
from roadqa.results.streams.readers import register_reader
from roadqa.surveys.confirming import withdraw_confirmation
from roadqa.surveys.runs.account import Account, Span, account_at
from roadqa.surveys.runs.examples import TRAINABLE
from roadqa.training.registry import register_trainable
from workers.contract import Notice
from workers.layers.spec import FINDINGS, SPEC

RIG_SETTINGS = (
    *("wheelbase_m", "tof_ahead_m", "wheel_radius_m", "speed_m_s", "pitch_axis"),
    *("mounted_backwards", "accel_unit", "gyro_unit", "tof_unit", "speed_unit", "rate_hz"),
    *("time_column", "accel_columns", "gyro_columns", "tof_column", "speed_column"),
    *("position_columns", "utc_offset_h", "date_order", "detector"),
)
# Enough to tell the site, and quick enough for the job's transaction.
PLACING_FIXES = 60


def store_survey(submission: Submission, analysed: Analysed) -> list[Notice]:
    account = account_at(submission.project_id, analysed.artefacts[FINDINGS])
    findings = [
        _finding(submission, analysed, account, number, span_s)
        for number, span_s in enumerate(account.passes_s, 1)
    ]
    return record_submission(submission, analysed, findings) + _drop_lost_passes(submission)


def _drop_lost_passes(submission: Submission) -> list[Notice]:
    """Read another way, a run may have fewer passes. One that is gone could never be corrected."""
    lost = submission.tests.filter(
        analysis__state=Analysis.State.SUPERSEDED, confirmations__is_replaced=False
    )
    notices = []
    for test in lost:
        withdraw_confirmation(test)
        message = f"{test} is no longer a pass of this run, so it no longer counts as progress."
        notices.append(Notice("pass_lost", message))
    return notices


def _finding(
    submission: Submission, analysed: Analysed, account: Account, number: int, span_s: Span
) -> Finding:
    name, steps = PurePath(submission.name).stem, account.steps_in(span_s)
    stated = Details(date=_date(submission.project, account), **_fix(submission, account, span_s))
    return Finding(
        key=f"pass {number}",
        name=name if len(account.passes_s) == 1 else f"{name}, pass {number}",
        shape=Test.Shape.POINT,
        details=Details(**submission.details).over(stated),
        values={"event_count": sum(not step["doubt"] for step in steps)},
        measurements=[],
        raw={"span_s": span_s, "has_labels": account.labels is not None},
        warnings=analysed.outcome.warnings,
    )


def _date(project: Project, account: Account) -> dt.date | None:
    """A logger that was never set starts in 1970 or 2000."""
    if account.clock not in ("utc", "local") or not 1e9 < account.start_s < 4e9:
        return None
    zone = ZoneInfo(project.time_zone) if account.clock == "utc" else dt.UTC
    return dt.datetime.fromtimestamp(account.start_s, zone).date()


def _fix(submission: Submission, account: Account, span_s: Span) -> dict:
    """Near its middle, and clear of any junction. No direction is said: a robot goes either way."""
    if not (fixes := account.route(span_s).fixes):
        return {}
    fixes = fixes[:: max(len(fixes) // PLACING_FIXES, 1)]
    sites, accuracy_m = list(submission.project.sites.all()), account.accuracy_m
    lons, lats = np.transpose(fixes)
    site = place_route(sites, lons, lats, accuracy_m).main_site
    middle = len(fixes) // 2
    clear = (
        fix for fix in fixes[middle:] + fixes[:middle] if _site_of(fix, accuracy_m, sites) == site
    )
    lon, lat = next(clear, fixes[middle])
    return {"longitude": lon, "latitude": lat, "accuracy_m": accuracy_m}


def _site_of(fix: list[float], accuracy_m: float | None, sites: list[Site]) -> Site | None:
    trial = Test(source=Source.GPS, lon=fix[0], lat=fix[1], accuracy_m=accuracy_m)
    settle(trial, sites)
    return trial.site


SURVEY = Method(
    spec=SPEC,
    store=store_survey,
    rig_settings=RIG_SETTINGS,
    evidence_template="surveys/evidence.html",
    summary_template="surveys/summary.html",
)


def register_surveys() -> None:
    register(SURVEY)
    register_trainable(TRAINABLE)
    register_reader(SPEC.name, "roadqa.surveys.runs.live:read_on")
    # Unlike other methods that learn, it runs without a network.
    register_warm_up(SPEC.entry)
