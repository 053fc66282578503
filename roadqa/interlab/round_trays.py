"""Keeping a round's trays out of the named pool, where their values would tell whose code is whose.

A laboratory may type a tray's value into a round, or import it into the pool from a table. So
trays are also known by their procedure, time and value.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from django.db.models import Min, Q, QuerySet

from roadqa.coating.models import Tray
from roadqa.interlab.models import Contribution, Member, Provenance, Record, RoundItem, RoundResult
from roadqa.interlab.models.rounds import Round
from roadqa.interlab.vocabulary import STANDARD
from workers.coating.conditioning import meaning_the_same

NOTHING = Q(pk__in=[])


def of_rounds(contribution: Contribution) -> QuerySet[Record]:
    """In any consortium, since another laboratory may be in both."""
    records, member = contribution.records.all(), contribution.member
    sent = RoundResult.objects.filter(
        participant__organisation=member.organisation_id, is_current=True
    )
    results = list(sent.select_related("item"))
    tests = [pk for result in results for pk in result.test_ids]
    telling = records.filter(reduce(or_, _like_a_result(member, results), NOTHING))
    behind = Provenance.objects.filter(record__in=telling)
    series = Tray.objects.filter(Q(test__in=tests) | Q(test__in=behind.values("test")))
    return records.filter(
        Q(pk__in=telling) | Q(provenance__series__in=series.exclude(series="").values("series"))
    )


def are_pooled_by_name(test_ids: Sequence[int]) -> bool:
    """They, or other trays of the same sample. What was withdrawn has been seen all the same."""
    series = Tray.objects.filter(test__in=test_ids).exclude(series="").values("series")
    owners = Tray.objects.filter(test__in=test_ids).values("project__organisation")
    return Provenance.objects.filter(
        Q(test__in=test_ids) | Q(series__in=series, test__project__organisation__in=owners),
        record__contribution__is_named=True,
        record__contribution__state__in=Contribution.ONCE_SHARED,
    ).exists()


def _like_a_result(member: Member, results: Sequence[RoundResult]) -> Iterator[Q]:
    """Until the laboratory has answered, any tray that it has tested since may be the round's."""
    sent = {result.item_id: result.values for result in results}
    joined = Member.objects.filter(organisation=member.organisation_id, left_at=None)
    asked = Q(round__state=Round.State.OPEN, round__consortium__in=joined.values("consortium"))
    items = RoundItem.objects.filter(asked | Q(pk__in=sent), photo_of=None, photos_only=False)
    alike = items.filter(round__consortium__sample_project=member.consortium.sample_project)
    for item in alike.annotate(opened_at=Min("round__acts__made_at")):
        if not (column := _column(item)) or item.opened_at is None:
            continue
        typed_up = Q(provenance=None, year__gte=item.opened_at.year)
        if item.pk not in sent:
            since = Q(provenance__test__created_at__gte=item.opened_at)
            yield _same_test(item) & (since | typed_up)
            continue
        # The pool keeps two decimals.
        half = 0.5 * 10.0**-item.decimals + 0.005
        equal = (Q(**{f"{column}__range": (it - half, it + half)}) for it in sent[item.pk])
        may_be_recent = Q(year=None) | Q(year__gte=item.opened_at.year)
        yield _same_test(item) & may_be_recent & reduce(or_, equal, NOTHING)


def _column(item: RoundItem) -> str:
    """Blank for a quantity that the pool does not hold."""
    if item.is_grade:
        return "grade"
    is_coverage = item.quantity.endswith("coverage_pct") or (not item.quantity and item.unit == "%")
    return "coverage_pct" if is_coverage else ""


def _same_test(item: RoundItem) -> Q:
    """What the round leaves open, or puts in its own words, may be any."""
    labels = {each.label.casefold(): each.label for each in STANDARD.values()}
    label = labels.get(item.procedure.casefold())
    procedure = Q(procedure__name=label) | Q(procedure__merged_into__name=label) if label else Q()
    if item.reading_h is None:
        return procedure
    return procedure & Q(conditioning_h__range=meaning_the_same(item.reading_h))
