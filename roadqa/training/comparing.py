"""Asking for a fair comparison: the same examples for all, and none that any has learnt from."""

from collections.abc import Sequence

from django.db import transaction

from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.training.choosing import chosen_offers, freeze, offers_for
from roadqa.training.models import Comparison, ModelVersion
from roadqa.training.registry import Trainable
from roadqa.training.rights import hidden_project_ids
from roadqa.training.versions import versions_of
from workers.refusals import Refusal

MOST_VERSIONS = 6


def visible_comparisons(access: Access, method: str) -> list[Comparison]:
    own = Comparison.objects.filter(organisation=access.project.organisation_id, method=method)
    heavy = ("evaluations", "data_set__manifest_json", "data_set__members", "data_set__paths")
    light = own.select_related("job", "data_set").defer(*heavy)
    hidden = hidden_project_ids(access)
    return [each for each in light if hidden.isdisjoint(each.data_set.project_ids)]


def start_comparison(access: Access, trainable: Trainable, numbers: Sequence[int]) -> Comparison:
    offers = chosen_offers(offers_for(access, trainable), None)
    versions = _versions(access, trainable.method, numbers)
    learnt = {source for version in versions for source in version.card.sources}
    seen = {offer.example.group for offer in offers if offer.example.is_among(learnt)}
    unseen = [offer for offer in offers if offer.example.group not in seen]
    if not unseen:
        raise Refusal(
            "nothing_unseen",
            "A fair comparison needs specimens that none of these versions learnt from, and "
            f"there are none. Compare fewer versions, or add new tests. {trainable.advice}".strip(),
        )
    with transaction.atomic():
        label = f"Comparing models: {trainable.label}"
        # Not the training queue, where it could wait for hours.
        job = enqueue(
            "compare_models",
            access.project,
            {},
            label=label,
            queue=Job.Queue.BATCH,
            user=access.user,
        )
        return Comparison.objects.create(
            organisation=access.project.organisation,
            method=trainable.method,
            data_set=freeze(access, trainable, unseen),
            numbers=[version.number for version in versions],
            job=job,
        )


def _versions(access: Access, method: str, numbers: Sequence[int]) -> list[ModelVersion]:
    known = {each.number: each for each in versions_of(access.project.organisation, method)}
    wanted = sorted(set(numbers))
    if not 2 <= len(wanted) <= MOST_VERSIONS:
        raise Refusal("bad_choice", f"Choose from 2 to {MOST_VERSIONS} versions to compare.")
    if unknown := [number for number in wanted if number not in known]:
        raise Refusal("unknown_version", f"There is no version {unknown[0]}.")
    return [known[number] for number in wanted]
