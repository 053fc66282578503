"""Every write to a survey, for pages and API alike."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Lane, Source
from roadqa.projects.placing import distance_of
from roadqa.results.editing import edit_tests, move_tests
from roadqa.results.models import Submission
from roadqa.surveys.changes import today
from roadqa.surveys.confirming import Extent, Step, record_survey_extents
from roadqa.surveys.models import ConfirmedSurvey, SurveyEnd, SurveyLabels
from roadqa.surveys.runs.account import account_of
from roadqa.surveys.runs.passes import SHORTEST_PASS_M, Pass
from workers.refusals import Refusal

# A step counts as the edge of a confirmed extent if it lies this close to it.
EDGE_REACH_M = 10.0
LACKS = {
    "place": "Give the chainages at which it started and ended.",
    "lane": "Say which lane it was in.",
    "date": "Give its date.",
    "stack": "Its site has no layer stack yet. A manager can add one under Progress.",
}


@transaction.atomic
def place_pass(
    run: Pass,
    user: User,
    lane: Lane,
    surveyed_on: dt.date,
    start_station_m: float | None = None,
    end_station_m: float | None = None,
) -> None:
    """With no chainages, the track places it. What was confirmed stays until confirmed again."""
    lock_project(run.project.pk)
    if surveyed_on > today(run.project) + dt.timedelta(days=1):
        raise ValidationError({"surveyed_on": "That date is in the future."})
    place = {"site": lane.carriageway.site, "lane": lane}
    if start_station_m is None and end_station_m is None and run.has_track:
        place |= _by_track(run)
    else:
        place |= _by_chainage(run, lane, start_station_m, end_station_m)
    move_tests(run.project, [run.test], user, **place)
    edit_tests(run.project, [run.test], user, tested_on=surveyed_on)
    publish(run.project.pk, "results", tests=[run.test.pk])


def _by_track(run: Pass) -> dict:
    if run.test.source == Source.GPS:
        return {}
    lon, lat = run.route.fixes[len(run.route.fixes) // 2]
    return {"source": Source.GPS, "lon": lon, "lat": lat, "accuracy_m": run.account.accuracy_m}


def _by_chainage(run: Pass, lane: Lane, start_m: float | None, end_m: float | None) -> dict:
    if start_m is None or end_m is None:
        name = "start_station_m" if start_m is None else "end_station_m"
        raise ValidationError({name: "Give the chainage at both ends of the run."})
    distances_m: list[float] = []
    for name, station_m in {"start_station_m": start_m, "end_station_m": end_m}.items():
        try:
            distances_m.append(distance_of(lane.carriageway.site, station_m, *distances_m))
        except ValueError as error:
            raise ValidationError({name: str(error)}) from error
    if abs(distances_m[1] - distances_m[0]) < SHORTEST_PASS_M:
        raise ValidationError({"end_station_m": "Give the chainage furthest from the start."})
    SurveyEnd.objects.update_or_create(test=run.test, defaults={"station_m": end_m})
    return {"source": Source.CHAINAGE, "station_m": start_m, "offset_m": None, "accuracy_m": None}


def confirm_pass(run: Pass, user: User, extents: Sequence[Extent] | None = None) -> ConfirmedSurvey:
    """With no extents, the proposal is confirmed as it stands."""
    if not run.test.is_current:
        raise Refusal("retracted", f"{run.test} is retracted. Reinstate it first.")
    if run.lacks:
        raise Refusal(f"lacks_{run.lacks}", f"{run.test} cannot be confirmed. {LACKS[run.lacks]}")
    _, works, lane, date = run.settled
    if extents is None:
        proposed = run.proposal.extents
        extents = [Extent(it.from_m, it.to_m, works.layer_at(it.level)) for it in proposed]
    return record_survey_extents(run.test, lane, date, extents, _edge_steps(run, extents), user)


def _edge_steps(run: Pass, extents: Sequence[Extent]) -> list[Step]:
    """Each change of layer takes the height of the step that it was drawn from."""
    ordered = sorted(extents, key=lambda extent: min(extent[:2]))
    edges_m = [max(one[:2]) for one, other in pairwise(ordered) if one.layer != other.layer]
    steps = []
    for edge_m in edges_m if run.crossings else []:
        nearest = min(run.crossings, key=lambda crossing: abs(crossing.at_m - edge_m))
        if abs(nearest.at_m - edge_m) <= EDGE_REACH_M:
            steps.append(Step(edge_m, nearest.height_mm))
    return steps


@transaction.atomic
def set_labels(submission: Submission, spans: Sequence[Sequence] | None) -> None:
    """None takes the labels away, which leaves those of the log's own column, if it has one."""
    lock_project(submission.project_id)
    if not (account := account_of(submission)):
        raise Refusal("not_analysed", f"{submission} has not been read yet, so it has no plot.")
    if spans is None:
        SurveyLabels.objects.filter(submission=submission).delete()
        return
    ordered = sorted(map(list, spans))
    if any(not 0 <= start_s < end_s <= account.duration_s + 1 for start_s, end_s, _ in ordered):
        raise Refusal(
            "bad_labels",
            f"Each label must end after it starts, within the log's {account.duration_s:.0f} s.",
        )
    for one, other in pairwise(ordered):
        if other[0] < one[1]:
            raise Refusal("bad_labels", f"Two labels overlap at {other[0]:.1f} s. Shorten one.")
    SurveyLabels.objects.update_or_create(submission=submission, defaults={"spans": ordered})
