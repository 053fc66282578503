"""A laboratory's RoadQA tests that can stand as its results for an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Avg, Count, Q

from roadqa.accounts.models import User
from roadqa.coating.procedures import PROCEDURES
from roadqa.interlab.models import RoundItem
from roadqa.results.models import Measurement, Test
from workers.coating.conditioning import meaning_the_same
from workers.contract import Basis

NEWEST = 30


@dataclass(frozen=True)
class OwnTest:
    id: int
    name: str
    tested_on: date | None
    value: float
    basis: str


def own_tests(
    user: User, organisation_id: int, item: RoundItem, ids: Sequence[int] | None = None
) -> list[OwnTest]:
    """The newest, or those of `ids` that qualify. A run counts by its mean."""
    if item.is_photo or not item.quantity:
        return []
    ours = Q(test__organisation=organisation_id) | Q(
        test__organisation=None, project__organisation=organisation_id
    )
    found = Measurement.objects.visible(user).current().filter(ours, _alike(item))
    found = found.filter(quantity=item.quantity, project__is_sample=item.round.consortium.is_sample)
    found = found.filter(test__in=Test.objects.counting())
    rows = (
        (found if ids is None else found.filter(test__in=ids))
        .values_list("test", "test__name", "test__tested_on")
        .annotate(
            mean=Avg("value"),
            validated=Count("pk", filter=Q(basis=Basis.VALIDATED.value)),
            indicative=Count("pk", filter=Q(basis=Basis.INDICATIVE.value)),
        )
        .filter(indicative=0)
        .order_by("-test_id")
    )
    return [
        OwnTest(pk, name, day, mean, (Basis.VALIDATED if validated else Basis.MEASURED).value)
        for pk, name, day, mean, validated, _ in rows[:NEWEST]
    ]


def _alike(item: RoundItem) -> Q:
    """A coating test records its procedure and time, and both must be the item's."""
    wanted = item.procedure.casefold()
    keys = [key for key, each in PROCEDURES.items() if each.label.casefold() == wanted]
    same = Q(test__tray__procedure__in=keys or ["", "other"])
    if item.reading_h is None:
        same &= Q(test__tray__conditioning_h=None)
    else:
        same &= Q(test__tray__conditioning_h__range=meaning_the_same(item.reading_h))
    return Q(test__tray=None) | same
