"""Keeping what a surveyor confirmed of a run."""

import datetime as dt
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Layer, Site
from roadqa.projects.road import station_label
from roadqa.results.editing import edit_tests
from roadqa.results.models import Test
from roadqa.surveys.changes import changing_works
from roadqa.surveys.models import ConfirmedSurvey, SurveyExtent, SurveyStep
from workers.refusals import Refusal

TOUCHING_M = 0.001


class Extent(NamedTuple):
    """Distances along the centreline, in either order. A `layer` of None is the formation."""

    from_m: float
    to_m: float
    layer: Layer | None


class Step(NamedTuple):
    distance_m: float
    height_mm: float | None


def record_survey_extents(
    test: Test,
    lane: Lane,
    surveyed_on: dt.date,
    extents: Sequence[Extent],
    steps: Sequence[Step],
    user: User,
) -> ConfirmedSurvey:
    """Replaces the test's earlier confirmation, which is kept. The test takes the date."""
    project, site = test.project, lane.carriageway.site
    with changing_works(project) as site_ids:
        checked = _checked(site, test, extents)
        site_ids |= {site.pk, *_replace_earlier(test)}
        if test.tested_on != surveyed_on:
            edit_tests(project, [test], user, tested_on=surveyed_on)
        survey = ConfirmedSurvey.objects.create(
            project=project, test=test, lane=lane, surveyed_on=surveyed_on, confirmed_by=user
        )
        SurveyExtent.objects.bulk_create(
            SurveyExtent(survey=survey, **each._asdict()) for each in checked
        )
        SurveyStep.objects.bulk_create(
            SurveyStep(survey=survey, distance_m=at_m, height_mm=height_mm and abs(height_mm))
            for at_m, height_mm in steps
        )
    return survey


def withdraw_confirmation(test: Test) -> None:
    """The survey stops counting until it is confirmed again."""
    with changing_works(test.project) as site_ids:
        site_ids.update(_replace_earlier(test))


def _replace_earlier(test: Test) -> list[int]:
    earlier = ConfirmedSurvey.objects.filter(test=test, is_replaced=False)
    site_ids = list(earlier.values_list("lane__carriageway__site", flat=True))
    earlier.update(is_replaced=True)
    return site_ids


def _checked(site: Site, test: Test, given: Sequence[Extent]) -> list[Extent]:
    if site.project_id != test.project_id:
        raise Refusal("bad_extents", "Choose a lane of this project.")
    stack = [None, *site.layers.all()]
    if any(layer not in stack for _, _, layer in given):
        raise Refusal("bad_extents", f"Choose layers from the stack of {site}.")
    if not all(math.isfinite(from_m + to_m) for from_m, to_m, _ in given):
        raise Refusal("bad_extents", "Give a chainage for both ends of each extent.")
    on_site = (
        Extent(max(min(one_m, other_m), 0), min(max(one_m, other_m), site.length_m), layer)
        for one_m, other_m, layer in given
    )
    extents = sorted((each for each in on_site if each.to_m > each.from_m), key=lambda e: e.from_m)
    if not extents:
        raise Refusal("bad_extents", f"No part of the survey lies on {site}. Check its chainage.")
    for one, other in pairwise(extents):
        if other.from_m < one.to_m - TOUCHING_M:
            at = station_label(site, other.from_m)
            raise Refusal("bad_extents", f"Two extents overlap at {at}. Move one of their ends.")
    return extents
