"""Writing the daily paving record. Pages, imports and the API all come here."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Layer, Project
from roadqa.projects.road import road_of
from roadqa.results.bulk import in_batches
from roadqa.results.models import Submission
from roadqa.surveys.changes import changing_works, today
from roadqa.surveys.models import PavingRecord
from roadqa.surveys.stretches import check_stretch, check_year, lanes_along, stretch_fields
from roadqa.surveys.units import units_of
from workers.refusals import Refusal

WIDEST_M = 50.0
# A metre of solid rock. More than this is a weight in the wrong unit.
MOST_TONNES_PER_M2 = 3.0
TAKEN_BACK = "Its import was taken back."


def drafts_of(
    layer: Layer, lanes: Sequence[Lane], from_m: float, to_m: float, **fields: Any
) -> list[PavingRecord]:
    """Checked and unsaved. Several lanes share the width and the tonnes by their own widths."""
    lanes = lanes_along(layer, lanes, from_m, to_m)
    drafts = [
        PavingRecord(
            project=layer.site.project, **stretch_fields(layer, lane, from_m, to_m), **fields
        )
        for lane in lanes
    ]
    for draft in drafts:
        check_stretch(draft)
    widths_m = [_lane_width_m(draft) for draft in drafts]
    for draft, width_m in zip(drafts, widths_m, strict=True):
        share = width_m / sum(widths_m)
        draft.width_m = draft.width_m * share if draft.width_m else None
        draft.tonnes = draft.tonnes * share if draft.tonnes else None
        _check(draft, width_m)
    return drafts


def add_records(project: Project, user: User | None, drafts: Sequence[PavingRecord]) -> None:
    """One whose `corrects` is set takes that row's place."""
    with changing_works(project) as site_ids:
        corrected = {draft.corrects for draft in drafts if draft.corrects}
        site_ids.update(each.layer.site_id for each in (*drafts, *corrected))
        _end(list(corrected), user, PavingRecord.State.CORRECTED, "")
        for draft in drafts:
            draft.created_by = user
        PavingRecord.objects.bulk_create(drafts, batch_size=500)


def withdraw_records(
    project: Project, user: User, records: Sequence[PavingRecord], reason: str
) -> None:
    """For rows entered by mistake. A layer that was taken up is a row of its own."""
    if not reason.strip():
        raise ValidationError({"reason": "Say why, for the record."})
    with changing_works(project) as site_ids:
        site_ids.update(each.layer.site_id for each in records)
        _end(records, user, PavingRecord.State.WITHDRAWN, reason)


def withdraw_import(submission: Submission, user: User) -> int:
    """Returns how many rows that was. The caller holds the project's lock."""
    _withdraw_superseded(submission, user)
    imported = PavingRecord.objects.current().filter(submission=submission)
    records = list(imported.select_related("layer"))
    revived = {"state": PavingRecord.State.CURRENT, "ended_by": None, "ended_at": None}
    PavingRecord.objects.filter(pk__in=imported.values("corrects")).update(**revived)
    imported.update(corrects=None)
    withdraw_records(submission.project, user, records, TAKEN_BACK)
    return len(records)


def _withdraw_superseded(submission: Submission, user: User) -> None:
    """Rows that a later sheet corrected, which would otherwise come back when that one goes."""
    later = PavingRecord.objects.filter(corrects__submission=submission).exclude(submission=None)
    for row in later:
        own = PavingRecord.objects.filter(pk=row.corrects_id or 0)
        row.corrects_id = own.get().corrects_id
        row.save(update_fields=["corrects"])
        own.update(corrects=None, **_ending(user, PavingRecord.State.WITHDRAWN, TAKEN_BACK))


def _ending(user: User | None, state: str, reason: str) -> dict[str, Any]:
    return {"state": state, "reason": reason, "ended_by": user, "ended_at": timezone.now()}


def _end(records: Sequence[PavingRecord], user: User | None, state: str, reason: str) -> None:
    ending = _ending(user, state, reason)
    for batch in in_batches([each.pk for each in records]):
        if PavingRecord.objects.current().filter(pk__in=batch).update(**ending) < len(batch):
            raise Refusal("record_ended", "That row has already been corrected or withdrawn.")


def _lane_width_m(record: PavingRecord) -> float:
    shape = road_of(record.layer.site).cross_section.lanes[record.lane_id]
    return max(float(shape.width_at((record.from_m + record.to_m) / 2)), 0.1)


def _check(record: PavingRecord, lane_width_m: float) -> None:
    units = units_of(record.project)
    check_year("date", record.date)
    # The day's grace is for a night shift.
    if record.date > today(record.project) + dt.timedelta(days=1):
        raise ValidationError({"date": "That day is still to come. Put future work in the plan."})
    if not 0 <= (record.width_m or 0) <= WIDEST_M:
        fault = f"Give a width above 0 and up to {units['width'].text(WIDEST_M)}."
        raise ValidationError({"width_m": fault})
    area_m2 = (record.to_m - record.from_m) * (record.width_m or lane_width_m)
    if not 0 <= (record.tonnes or 0) <= MOST_TONNES_PER_M2 * area_m2:
        amounts = f"{units['mass'].text(record.tonnes)} cannot lie on {units['area'].text(area_m2)}"
        raise ValidationError({"tonnes": f"{amounts}. Check the weight and its unit."})
