"""Taking records out of the pool. Their rows stay, to remember how they were shown."""

import uuid
from collections.abc import Collection

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.shortcuts import get_list_or_404

from roadqa.accounts.models import Organisation, User
from roadqa.interlab.copying import poolable_results, standing_of
from roadqa.interlab.models import Consortium, Contribution, Provenance, Record
from roadqa.results.bulk import in_batches
from roadqa.results.models import Analysis, Test
from roadqa.uploads.removals import remove_folders
from workers.refusals import Refusal


@transaction.atomic
def withdraw(contribution: Contribution, record_ids: Collection[str] | None = None) -> None:
    """All of its records, unless some are named."""
    if contribution.state != Contribution.State.SHARED:
        raise Refusal("not_shared", "This is not in the pool, so there is nothing to withdraw.")
    records = contribution.records.filter(withdrawn="")
    if record_ids is not None:
        records = records.filter(uid__in=record_ids)
        if not record_ids or records.count() < len(set(record_ids)):
            raise Refusal("no_such_record", "Choose records that are still in this contribution.")
    _withdraw(contribution, records, Record.Withdrawn.BY_HAND)


def left_behind(user: User) -> QuerySet[Contribution]:
    """What the person's own laboratories still have in consortia that they have left."""
    return Contribution.objects.filter(
        member__organisation__in=Organisation.objects.owned_by(user),
        member__left_at__isnull=False,
        state=Contribution.State.SHARED,
    )


@transaction.atomic
def withdraw_left_behind(user: User, consortium_id: int) -> None:
    for contribution in get_list_or_404(left_behind(user), member__consortium=consortium_id):
        withdraw(contribution)


def withdraw_changed(consortium: Consortium) -> None:
    """Run before the pool is read, so that a retracted or corrected result is never shown."""
    live = Provenance.objects.filter(consortium=consortium, record__withdrawn="")
    unchanged = live.alias(
        hours=Coalesce("test__tray__conditioning_h", -1.0),
        year=Coalesce("test__tested_on__year", 0),
    ).filter(
        test__analysis=F("analysis_number"),
        test__analysis__state=Analysis.State.CURRENT,
        test__review_state__in=(Test.ReviewState.SUBMITTED, Test.ReviewState.APPROVED),
        test__tray__series=F("series"),
        hours=F("conditioning_h"),
        year=Coalesce("record__year", 0),
    )
    doubtful = live.exclude(pk__in=unchanged).select_related("record", "test__project")
    if doubtful:
        _check_again(list(doubtful))


def _check_again(doubtful: list[Provenance]) -> None:
    """Much happens to a test, such as a new estimate, that leaves a copied result as it was."""
    results = poolable_results({each.test.project for each in doubtful if each.test})
    changed: dict[int, list[int]] = {}
    with transaction.atomic():
        for each in doubtful:
            standing = standing_of(results[each.record.key]) if each.record.key in results else {}
            if standing.get("digest") == each.digest:
                Provenance.objects.filter(pk=each.pk).update(**standing)
            else:
                changed.setdefault(each.record.contribution_id, []).append(each.pk)
        for contribution in Contribution.objects.filter(pk__in=changed):
            for some in in_batches(changed[contribution.pk]):
                _withdraw(
                    contribution, Record.objects.filter(pk__in=some), Record.Withdrawn.CHANGED
                )


def _withdraw(contribution: Contribution, records: QuerySet[Record], reason: str) -> None:
    contribution.member.consortium.revise()
    pictured = records.filter(has_images=True).values_list("uid", flat=True)
    remove_folders(contribution.folder / uid for uid in pictured)
    records.update(withdrawn=reason)
    contribution.refresh_from_db(fields=["state"])
    contribution.edition = uuid.uuid4()
    contribution.record_count = contribution.records.filter(withdrawn="").count()
    if contribution.state == Contribution.State.SHARED and not contribution.record_count:
        contribution.state = Contribution.State.WITHDRAWN
    contribution.save(update_fields=["edition", "record_count", "state"])
