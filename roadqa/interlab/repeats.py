"""Leaving out of a contribution what is pooled already, or would give away a laboratory's code."""

from django.db.models import Q, QuerySet

from roadqa.interlab.models import Contribution, Member, Provenance, Record
from roadqa.interlab.round_trays import of_rounds
from roadqa.uploads.removals import remove_folders


def ever_shared(member: Member) -> QuerySet[Record]:
    once = member.contributions.filter(state__in=Contribution.ONCE_SHARED)
    return Record.objects.filter(contribution__in=once)


def drop_repeats(contribution: Contribution) -> None:
    """What another laboratory has withdrawn does not come back through an old archive either."""
    member, records = contribution.member, contribution.records
    own = ever_shared(member)
    known = Record.objects.filter(
        contribution__member__consortium=member.consortium_id,
        contribution__state__in=Contribution.ONCE_SHARED,
    ).filter(Q(withdrawn="") | ~Q(contribution__member=member))
    repeats = Q(key__in=own.filter(withdrawn="").values("key"))
    repeats |= Q(uid__in=known.filter(uid__in=records.values("uid")).values("uid"))
    contribution.duplicate_count += _drop(contribution, records.filter(repeats))
    if dropped := _drop(contribution, _shown_otherwise(contribution)):
        then = "under your code" if contribution.is_named else "by name"
        contribution.notes.append(
            f"Left out: {dropped:,}. They, or other trays of the same sample, have been shared "
            f"{then}, here or in another consortium, and showing both would tell whose code it is."
        )
    if contribution.is_named and (dropped := _drop(contribution, of_rounds(contribution))):
        contribution.notes.append(
            f"Left out: {dropped:,}. They may be trays of a proficiency round, and their values "
            "under your name would tell whose code it is. Share them under your code or, if they "
            "are not the round's, try again once you have sent its results."
        )
    contribution.record_count = records.count()


def _shown_otherwise(contribution: Contribution) -> QuerySet[Record]:
    """In any consortium, since another laboratory may be in both and match the results."""
    member = contribution.member
    other = Record.objects.filter(
        contribution__member__organisation=member.organisation_id,
        contribution__member__consortium__sample_project=member.consortium.sample_project,
        contribution__state__in=Contribution.ONCE_SHARED,
        contribution__is_named=not contribution.is_named,
    )
    behind = Provenance.objects.filter(record__in=other)
    return contribution.records.filter(
        Q(key__in=other.values("key"))
        | Q(key__in=other.values("uid"))
        | Q(uid__in=other.values("uid"))
        | Q(provenance__series__in=behind.values("series"))
        | Q(provenance__test__in=behind.values("test"))
    )


def _drop(contribution: Contribution, records: QuerySet[Record]) -> int:
    pictured = records.filter(has_images=True).values_list("uid", flat=True)
    remove_folders(contribution.folder / uid for uid in pictured)
    return records.only("pk").delete()[1].get(Record._meta.label, 0)
