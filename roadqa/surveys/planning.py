"""Writing the plan, its revisions and the calendar. Pages, imports and the API all come here."""

import datetime as dt
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Layer, Project
from roadqa.projects.road import station_label
from roadqa.results.bulk import in_batches
from roadqa.surveys.changes import changing_works
from roadqa.surveys.models import PlanItem, PlanRevision, WorkCalendar
from roadqa.surveys.stretches import (
    SHORTEST_M,
    check_stretch,
    check_year,
    lanes_along,
    stretch_fields,
)
from workers.refusals import Refusal

MOST_HOLIDAYS = 3000


class Claims:
    """The stretches that a plan holds so far. It may ask for each only once."""

    def __init__(self, items: Iterable[PlanItem] = ()):
        self._spans: dict[tuple[int, int], list[tuple[float, float]]] = defaultdict(list)
        for item in sorted(items, key=lambda each: each.from_m):
            self._spans[item.layer_id, item.lane_id].append((item.from_m, item.to_m))

    def add(self, item: PlanItem) -> None:
        spans, span = self._spans[item.layer_id, item.lane_id], (item.from_m, item.to_m)
        at = bisect(spans, span)
        for from_m, to_m in spans[max(at - 1, 0) : at + 1]:
            shared_m = max(from_m, item.from_m), min(to_m, item.to_m)
            if shared_m[1] - shared_m[0] > SHORTEST_M:
                ends = " to ".join(station_label(item.layer.site, end_m) for end_m in shared_m)
                raise ValidationError(
                    f"{item.layer} in {item.lane} is already planned from {ends}."
                )
        spans.insert(at, span)


def drafts_of(
    layer: Layer,
    lanes: Sequence[Lane],
    from_m: float,
    to_m: float,
    start_on: dt.date,
    finish_on: dt.date,
) -> list[PlanItem]:
    """Checked and unsaved: one for each lane, all on the same dates."""
    check_year("start_on", start_on)
    check_year("finish_on", finish_on)
    if finish_on < start_on:
        raise ValidationError({"finish_on": "It finishes before it starts."})
    drafts = [
        PlanItem(
            **stretch_fields(layer, lane, from_m, to_m), start_on=start_on, finish_on=finish_on
        )
        for lane in lanes_along(layer, lanes, from_m, to_m)
    ]
    for draft in drafts:
        check_stretch(draft)
    return drafts


def change_plan(
    project: Project,
    user: User | None,
    add: Sequence[PlanItem] = (),
    remove: Sequence[PlanItem] = (),
) -> None:
    """Changes the latest revision. The first rows of all make the baseline."""
    with changing_works(project):
        latest = project.plan_revisions.last() or project.plan_revisions.create(
            number=0, created_by=user
        )
        if any(item.revision_id != latest.pk for item in remove):
            raise Refusal("plan_revised", f"Earlier plans stay as they were. Change {latest}.")
        for batch in in_batches([item.pk for item in remove]):
            latest.items.filter(pk__in=batch).delete()
        claims = Claims(latest.items.all())
        for item in add:
            claims.add(item)
            item.revision = latest
        PlanItem.objects.bulk_create(add, batch_size=500)


def revise_plan(
    project: Project, user: User | None, effective_on: dt.date, reason: str = ""
) -> PlanRevision:
    """Starts a copy of the latest plan, which from then on cannot be changed."""
    check_year("effective_on", effective_on)
    with changing_works(project):
        if (latest := project.plan_revisions.last()) is None:
            raise Refusal("no_plan", "There is no plan to revise yet. Enter the baseline first.")
        if effective_on < (latest.effective_on or effective_on):
            fault = f"{latest} holds from {latest.effective_on:%d %b %Y}. Give that day or a later."
            raise ValidationError({"effective_on": fault})
        revision = project.plan_revisions.create(
            number=latest.number + 1, effective_on=effective_on, reason=reason, created_by=user
        )
        copies = list(latest.items.all())
        for item in copies:
            item.pk, item.revision = None, revision
        PlanItem.objects.bulk_create(copies, batch_size=500)
    return revision


def discard_revision(revision: PlanRevision) -> None:
    with changing_works(revision.project):
        if revision != (latest := revision.project.plan_revisions.last()):
            raise Refusal("plan_revised", f"Only the latest plan, {latest}, can be discarded.")
        revision.delete()


def save_calendar(project: Project, **fields: Any) -> WorkCalendar:
    """Takes any of `weekdays`, `holidays` (dates) and `weighting`."""
    if "weekdays" in fields and not fields["weekdays"]:
        raise ValidationError({"weekdays": "Choose at least one working day."})
    if len(fields.get("holidays", ())) > MOST_HOLIDAYS:
        raise ValidationError({"holidays": f"Give at most {MOST_HOLIDAYS:,} days."})
    for name, as_json in (("weekdays", int), ("holidays", str)):
        if name in fields:
            fields[name] = sorted(set(map(as_json, fields[name])))
    with changing_works(project):
        return WorkCalendar.objects.update_or_create(project=project, defaults=fields)[0]
