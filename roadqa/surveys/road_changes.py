"""What becomes of the stack, the record and the plan when the road changes.

Callers hold the project's lock.
"""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet

from roadqa.projects.models import Lane, Layer, LayerSection, Site
from roadqa.results.bulk import save_fields
from roadqa.surveys.models import ConfirmedSurvey, PavingRecord, PlanItem, SurveyExtent, SurveyStep
from roadqa.wording import counted
from workers.refusals import Refusal


def lane_usage(lane: Lane) -> str:
    """Such as "3 paving records and 1 plan row", or nothing."""
    return _usage(Q(lane=lane), Q(lane=lane))


def release_lane(lane: Lane, heir: Lane | None) -> None:
    """For a lane that is being removed. Work is always in a lane, so it needs an heir."""
    if heir is None:
        _refuse_loss(lane, lane_usage(lane), "Choose a lane for them.")
        _drop_ended(Q(lane=lane), Q(lane=lane))
        return
    for model in (PavingRecord, ConfirmedSurvey, PlanItem):
        model.objects.filter(lane=lane).update(lane=heir)


def release_site(site: Site) -> None:
    on_site = Q(lane__carriageway__site=site)
    remedy = "Withdraw the records, retract the surveys and discard the plans that name it first."
    _refuse_loss(site, _usage(on_site, on_site), remedy)
    _drop_ended(on_site, on_site)


def release_layer(layer: Layer) -> None:
    rows, surveys = Q(layer=layer), Q(extents__layer=layer)
    _refuse_loss(
        layer, _usage(rows, surveys), "Rename it, or give it a gap where it is not wanted."
    )
    _drop_ended(rows, surveys)


def keep_stations(site: Site, moved: Callable[[float], float]) -> None:
    """`moved` gives the new distance of an old one's station."""
    for stretches in (
        PavingRecord.objects.filter(layer__site=site),
        PlanItem.objects.filter(layer__site=site),
        LayerSection.objects.filter(layer__site=site),
        SurveyExtent.objects.filter(survey__lane__carriageway__site=site),
    ):
        move_stretches(stretches, moved)
    steps = list(SurveyStep.objects.filter(survey__lane__carriageway__site=site))
    for step in steps:
        step.distance_m = moved(step.distance_m)
    save_fields(steps, ["distance_m"])


def move_stretches(chosen: QuerySet[Any], moved: Callable[[float], float]) -> None:
    stretches = list(chosen)
    for each in stretches:
        each.from_m, each.to_m = moved_ends(each.from_m, each.to_m, moved)
    save_fields(stretches, ["from_m", "to_m"])


def moved_ends(from_m: float, to_m: float, moved: Callable[[float], float]) -> list[float]:
    # An end on an equation has two stations, and its own is the one inside the stretch.
    inward_m = 1e-6 * (to_m > from_m)
    ends_m = moved(from_m), moved(to_m - inward_m) + inward_m
    return sorted(round(end_m, 5) for end_m in ends_m)


def _usage(rows: Q, surveys: Q) -> str:
    counts = {
        "paving record": PavingRecord.objects.current().filter(rows).count(),
        "confirmed survey": ConfirmedSurvey.objects.current().filter(surveys).distinct().count(),
        "plan row": PlanItem.objects.filter(rows).count(),
    }
    return " and ".join(counted(n, word) for word, n in counts.items() if n)


def _refuse_loss(owner: object, usage: str, remedy: str) -> None:
    if usage:
        raise Refusal("has_works", f"{owner} has {usage}, which would be lost. {remedy}")


def _drop_ended(rows: Q, surveys: Q) -> None:
    """Only what was already withdrawn, corrected or retracted is left by now."""
    PavingRecord.objects.filter(rows).delete()
    ConfirmedSurvey.objects.filter(surveys).delete()
