"""Labels as a layer of the project's map, so that surfaces are there before any model is."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max, QuerySet

from roadqa.drives.describing import analysed_drives
from roadqa.drives.models import Drive, Label
from roadqa.drives.placing import placed_legs
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.results.stretches import Stretch, Stretches
from roadqa.web.prepared import fetched, prepared
from workers.contract import Quantity

LABELLED = Quantity(
    "surface_label", "Surface, as labelled", "Labelled", "", 0, family="Surface", is_class=True
)


def _version(project: Project) -> str:
    """Labels are written anew at every change, and a test changes by analysis or by history."""
    return f"{fetched(_label_marks(project.pk))} {fetched(_test_marks(project.pk))}"


@prepared
def _label_marks(project_id: int) -> QuerySet[Label, Any]:
    labels = Label.objects.filter(submission__project=project_id).order_by()
    return labels.values_list("submission__project").annotate(Max("pk"), Count("pk"))


@prepared
def _test_marks(project_id: int) -> QuerySet[Test, Any]:
    tests = Test.objects.filter(project=project_id, method="drive").order_by()
    return tests.values_list("project").annotate(Max("analysis"), Max("history"))


def _find(project: Project) -> Iterator[Stretch]:
    labelled = Label.objects.filter(submission__project=project).values("submission")
    for drive in analysed_drives(project).filter(submission__in=labelled).iterator(10):
        yield from _stretches(drive)


def _stretches(drive: Drive) -> Iterator[Stretch]:
    labels = list(drive.submission.surface_labels.all())
    for leg in placed_legs(drive):
        for segment, ends_m in zip(leg.segments, leg.ends_m.tolist(), strict=True):
            middle_s = (segment.start_s + segment.end_s) / 2
            index = bisect_right(labels, middle_s, key=lambda label: label.start_s) - 1
            if leg.test.lane_id and index >= 0 and middle_s < labels[index].end_s:
                where = leg.site.pk, leg.test.lane_id, min(ends_m), max(ends_m)
                yield Stretch(*where, labels[index].surface_id, leg.test.tested_on)


LABELLED_LAYER = Stretches(LABELLED, "drive", _version, _find)
