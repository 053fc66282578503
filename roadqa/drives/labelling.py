"""Every write to a drive's labels. A new label replaces whatever it covers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf

from django.db import transaction

from roadqa.accounts.models import User
from roadqa.drives.models import Drive, Label, SurfaceClass
from roadqa.drives.placing import PlacedLeg, placed_legs
from roadqa.drives.segments import Span, joined, without
from roadqa.drives.surfaces import classes_named
from roadqa.jobs.events import publish
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Lane
from roadqa.projects.road import road_of
from roadqa.results.models import Submission
from roadqa.results.surfaces import MixStretch, mixes_along
from workers.refusals import Refusal

SHORTEST_S = 0.05
MOST_LABELS = 5000
# A fix, or a clock, may be out by this much, so nothing nearer a joint takes a mix's name.
JOINT_MARGIN_M = 10.0


def spans_meant(
    drive: Drive,
    section: int | None = None,
    group: int | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
) -> list[Span]:
    if [section, group, start_s].count(None) != 2 or (start_s is None) != (end_s is None):
        raise Refusal("bad_label", "Give a section, or a group, or a start and an end.")
    if start_s is not None and end_s is not None:
        if not 0 <= start_s <= min(end_s, drive.duration_s) - SHORTEST_S:
            within = f"within the recording's {drive.duration_s:.0f} s"
            raise Refusal("bad_label", f"A label must end after it starts, {within}.")
        return [(start_s, min(end_s, drive.duration_s))]
    found = [it for it in drive.sections if it["section"] == section or it["group"] == group]
    if not found:
        raise Refusal("bad_label", "The drive has no such section or group. Open it anew.")
    return [(it["start_s"], it["end_s"]) for it in found]


@transaction.atomic
def label_spans(
    submission: Submission, user: User, spans: Sequence[Span], surface: SurfaceClass | None
) -> None:
    """With no surface, they are left unlabelled."""
    lock_project(submission.project_id)
    holes = joined(spans)
    labels = [
        Label(
            surface_id=old.surface_id,
            start_s=start_s,
            end_s=end_s,
            is_from_mix=old.is_from_mix,
            made_by_id=old.made_by_id,
        )
        for old in submission.surface_labels.all()
        for start_s, end_s in without((old.start_s, old.end_s), holes)
    ]
    if surface:
        labels += [Label(surface=surface, start_s=a, end_s=b, made_by=user) for a, b in holes]
    _replace(submission, labels)


@transaction.atomic
def label_from_mixes(drive: Drive, user: User) -> None:
    """Each mix becomes a class of its name. What a person labelled stays."""
    project = drive.submission.project
    lock_project(project.pk)
    spans = _spans_by_mix(drive)
    names = dict(project.mixes.filter(pk__in=spans).values_list("pk", "name"))
    classes = classes_named(project.organisation, names.values())
    by_hand = list(drive.submission.surface_labels.filter(is_from_mix=False))
    holes = joined((label.start_s, label.end_s) for label in by_hand)
    taken = [
        Label(surface=classes[name], start_s=start_s, end_s=end_s, is_from_mix=True, made_by=user)
        for mix_id, name in names.items()
        for span in joined(spans[mix_id])
        for start_s, end_s in without(span, holes)
    ]
    _replace(drive.submission, by_hand + taken)


def _spans_by_mix(drive: Drive) -> dict[int, list[Span]]:
    spans = defaultdict(list)
    for leg in placed_legs(drive):
        for mix_id, span in _mixes_under(leg):
            spans[mix_id].append(span)
    if not spans:
        raise Refusal(
            "no_mixes",
            "No mix is known under this drive on its date. Record the paving under Progress, or "
            "give its tests a mix.",
        )
    return spans


def _mixes_under(leg: PlacedLeg) -> Iterator[tuple[int, Span]]:
    """With no lane, only where all the lanes that it could be in agree."""
    lanes = _lanes_stretches(leg)
    for segment, ends_m in zip(leg.segments, leg.ends_m, strict=True):
        low_m = max(ends_m.min() - JOINT_MARGIN_M, 0)
        high_m = min(ends_m.max() + JOINT_MARGIN_M, leg.site.length_m)
        found = {
            next((it.mix_id for it in lane if it.from_m <= low_m and high_m <= it.to_m), None)
            for lane in lanes
        }
        if len(found) == 1 and (mix_id := found.pop()):
            yield mix_id, segment.span_s


def _lanes_stretches(leg: PlacedLeg) -> list[list[MixStretch]]:
    test = leg.test
    if mix := test.stated("mix"):
        return [[MixStretch(-inf, inf, mix.pk)]]
    if test.tested_on is None:
        return []
    lanes = road_of(leg.site).lanes.values()
    possible = [it for it in lanes if it.kind == Lane.Kind.LANE and it.direction == test.direction]
    chosen = [test.lane] if test.lane else possible
    return [mixes_along(leg.site, lane, test.tested_on) for lane in chosen]


def _replace(submission: Submission, labels: list[Label]) -> None:
    kept = [label for label in labels if label.end_s - label.start_s >= SHORTEST_S / 2]
    if len(kept) > MOST_LABELS:
        raise Refusal("too_many", f"A drive takes {MOST_LABELS:,} labels. Label longer stretches.")
    submission.surface_labels.all().delete()
    for label in kept:
        label.pk, label.submission = None, submission
    Label.objects.bulk_create(kept)
    publish(submission.project_id, "results", tests=[])
