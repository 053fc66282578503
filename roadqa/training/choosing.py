"""The examples that someone may choose from, and freezing a choice as a data set."""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from django.utils import timezone

from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.training.models import DataSet
from roadqa.training.registry import TRAINABLES, Candidate, Trainable
from roadqa.training.rights import require_model_manager, visible_projects
from workers.learning.dataset import MAX_EXAMPLES, Example, Manifest
from workers.refusals import Refusal

NEUTRAL_NAME = re.compile(r"test-\d+-[0-9a-f]{8}")


@dataclass(frozen=True)
class Offer:
    """A candidate, with its example under neutral names."""

    candidate: Candidate
    project: Project
    example: Example
    # False for a sample's generated data, anywhere but in the sample itself.
    by_default: bool

    @property
    def name(self) -> str:
        return self.example.name


def offers_for(access: Access, trainable: Trainable) -> list[Offer]:
    require_model_manager(access)
    projects = {project.pk: project for project in visible_projects(access)}
    offers = []
    for candidate in trainable.candidates(list(projects.values())):
        project = projects[candidate.project_id]
        by_default = access.project.is_sample or not project.is_sample
        offers.append(Offer(candidate, project, _neutral(candidate), by_default))
    return offers


def chosen_offers(offers: Sequence[Offer], names: Collection[str] | None) -> list[Offer]:
    """None chooses those that are offered by default."""
    if names is None:
        return [offer for offer in offers if offer.by_default]
    wanted = set(names)
    chosen = [offer for offer in offers if offer.name in wanted]
    if len(chosen) < len(wanted):
        raise Refusal(
            "unknown_example",
            f"{len(wanted) - len(chosen)} of the chosen tests are not on offer: they may have "
            "been retracted meanwhile. Check the choice, and try again.",
        )
    return chosen


def freeze(
    access: Access, trainable: Trainable, offers: Sequence[Offer], name: str = ""
) -> DataSet:
    require_model_manager(access)
    if not 0 < len(offers) <= MAX_EXAMPLES:
        fault = f"Choose from 1 to {MAX_EXAMPLES:,} examples. {trainable.advice}"
        raise Refusal("bad_choice", fault.strip())
    today = timezone.localdate()
    manifest = Manifest(
        method=trainable.method,
        name=name.strip() or f"Own tests, {today.day} {today:%b %Y}",
        simulated=any(offer.project.is_sample for offer in offers),
        examples=[offer.example for offer in offers],
    )
    return DataSet.objects.create(
        organisation=access.project.organisation,
        method=trainable.method,
        name=manifest.name,
        count=len(offers),
        manifest_json=manifest.model_dump(mode="json"),
        members={offer.name: _member(offer.candidate) for offer in offers},
        paths={
            offer.example.files[role]: file.name
            for offer in offers
            for role, file in offer.candidate.files.items()
        },
        project_ids=sorted({offer.project.pk for offer in offers}),
        created_by=access.user,
    )


def refuse_retracted(data_set: DataSet) -> None:
    """A data set is frozen, but what has been retracted since must teach nothing."""
    projects = list(Project.objects.filter(pk__in=data_set.project_ids))
    current = map(_name_of, TRAINABLES[data_set.method].candidates(projects))
    if gone := set(data_set.members).difference(current):
        raise Refusal(
            "retracted_since",
            f"{len(gone)} of this data set's tests have since been retracted or replaced. "
            "Choose the tests anew.",
        )


def _neutral(candidate: Candidate) -> Example:
    """A card travels with its model, to people who may not see the projects behind it."""
    name, given = _name_of(candidate), candidate.example
    files = {
        role: f"{name}/{role}{PurePath(given.files.get(role, '')).suffix.lower()}"
        for role in candidate.files
    }
    return given.model_copy(update={"name": name, "group": _digest(given.group), "files": files})


def _name_of(candidate: Candidate) -> str:
    originals = " ".join(sorted(candidate.example.sources))
    return f"test-{candidate.test_id}-{_digest(originals + candidate.example.name)[:8]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _member(candidate: Candidate) -> dict[str, int | str]:
    return {"project": candidate.project_id, "test": candidate.test_id, "label": candidate.label}
