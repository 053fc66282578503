"""The one way for a model to become `validated`, and the way back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Organisation
from roadqa.projects.access import Access
from roadqa.training.announcing import announce_models
from roadqa.training.models import ModelVersion, Validation
from roadqa.training.rights import require_model_manager
from roadqa.training.versions import version_with_hash
from workers.refusals import Refusal

LAPSED = "A test behind the model's validation was retracted, so it must be validated again."

# Each gives those of some test ids that are evidence no longer. `results` adds its own.
lapse_finders: list[Callable[[Collection[int]], set[int]]] = []


@dataclass(frozen=True)
class Evidence:
    """`error`, `bias` and `tolerance` are in `unit`, and judged on points left out of any fit."""

    quantity: str
    unit: str
    error: float
    bias: float
    n: int
    tolerance: float
    test_ids: Sequence[int]
    reference_test_ids: Sequence[int]
    # The hashes of the originals behind all those tests.
    sources: Collection[str]
    # Any JSON.
    correction: Any = None


def learnt_from(version: ModelVersion, sources: Collection[str]) -> bool:
    """Whether any of these originals shaped the model. Such a test is no evidence for it."""
    return not set(sources).isdisjoint(version.card.sources)


def why_never_valid(version: ModelVersion) -> Refusal | None:
    if version.origin != ModelVersion.Origin.IMPORTED:
        return None
    return Refusal(
        "imported_model",
        "An imported model stays indicative, since nobody here can tell what it learnt from. "
        "Train a version from it on your own tests, and validate that.",
    )


@transaction.atomic
def record_validation(
    access: Access, method: str, model_hash: str, evidence: Evidence
) -> Validation:
    """It replaces the model's standing one. Earlier results keep their basis until a rerun."""
    require_model_manager(access)
    organisation = access.project.organisation
    lock_organisation(organisation.pk)
    _check(version_with_hash(organisation, method, model_hash), evidence)
    facts = {name: value for name, value in vars(evidence).items() if name != "sources"}
    validation = Validation.objects.create(
        organisation=organisation,
        method=method,
        model_hash=model_hash,
        in_sample=access.project.is_sample,
        made_by=access.user,
        **facts,
    )
    announce_models(organisation.pk, method)
    return validation


@transaction.atomic
def withdraw_validation(access: Access, validation: Validation) -> None:
    require_model_manager(access)
    own = Validation.objects.filter(organisation=access.project.organisation_id, pk=validation.pk)
    own.filter(withdrawn_at=None).update(withdrawn_at=timezone.now(), withdrawn_by=access.user)
    validation.refresh_from_db()
    announce_models(access.project.organisation_id, validation.method)


def standing_validations(organisation: Organisation, method: str) -> dict[str, Validation]:
    """By model hash. One does not stand for as long as a test behind it is retracted."""
    latest = latest_validations(organisation, method)
    lapsed = lapsed_among(latest.values())
    return {sha256: each for sha256, each in latest.items() if each not in lapsed}


def lapsed_among(validations: Collection[Validation]) -> set[Validation]:
    behind = {each: {*each.test_ids, *each.reference_test_ids} for each in validations}
    every = {pk for test_ids in behind.values() for pk in test_ids}
    gone = {pk for find in lapse_finders for pk in find(every)}
    return {each for each, test_ids in behind.items() if test_ids & gone}


def lapsed_validation(
    organisation: Organisation, method: str, model_hash: str
) -> Validation | None:
    latest = latest_validations(organisation, method).get(model_hash)
    return latest if latest and lapsed_among([latest]) else None


def latest_validations(organisation: Organisation, method: str) -> dict[str, Validation]:
    """By model hash: its latest, unless that is withdrawn. An earlier one does not come back."""
    oldest_first = Validation.objects.binding(organisation, method).order_by("pk")
    latest = {each.model_hash: each for each in oldest_first.select_related("made_by")}
    return {sha256: each for sha256, each in latest.items() if each.withdrawn_at is None}


def standing_validation(
    organisation: Organisation, method: str, model_hash: str
) -> Validation | None:
    return standing_validations(organisation, method).get(model_hash)


def _check(version: ModelVersion | None, evidence: Evidence) -> None:
    if version is None:
        raise Refusal("unknown_model", "That model is no longer here. Rerun the tests first.")
    if refusal := why_never_valid(version):
        raise refusal
    if learnt_from(version, evidence.sources):
        raise Refusal(
            "learnt_from_evidence",
            "The model learnt from some of these tests, so they cannot vouch for it. "
            "Leave them out.",
        )
    if not (evidence.n > 0 and evidence.error <= evidence.tolerance):
        raise Refusal(
            "outside_tolerance",
            f"The error is {evidence.error:.3g} {evidence.unit} (n = {evidence.n}), against a "
            f"tolerance of {evidence.tolerance:g}. Check the largest differences, or train on "
            "more of your own tests.",
        )
