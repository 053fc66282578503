"""A model's card, as far as one person may see it."""

import re
from dataclasses import dataclass
from typing import Any

from roadqa.projects.access import Access
from roadqa.training.choosing import NEUTRAL_NAME
from roadqa.training.models import ModelVersion, Run, Validation
from roadqa.training.rights import hidden_project_ids
from workers.contract import Basis
from workers.learning.card import Card, Score

PRIVATE_NAME = "The organisation's own tests"
FOREIGN_NAME = "Tests from elsewhere"


@dataclass(frozen=True)
class Specimen:
    score: Score
    label: str
    # Of its test, where that is in this installation.
    project_id: int | None = None
    test_id: int | None = None


def basis_of(validation: Validation | None) -> Basis:
    return Basis.VALIDATED if validation else Basis.INDICATIVE


def data_name(version: ModelVersion, hidden: set[int]) -> str:
    """Someone typed it, so it may name a project."""
    if hidden.isdisjoint(version.project_ids):
        return version.card.data.name
    return FOREIGN_NAME if version.origin == ModelVersion.Origin.IMPORTED else PRIVATE_NAME


def visible_specimens(access: Access, version: ModelVersion) -> list[Specimen]:
    hidden, scores = hidden_project_ids(access), version.card.evaluation.scores
    if version.origin != ModelVersion.Origin.TRAINED:
        is_open = hidden.isdisjoint(version.project_ids)
        return [Specimen(score, score.name) for score in scores if is_open]
    members = _members(version, hidden)
    return [
        Specimen(score, member["label"], member["project"], member["test"])
        for score in scores
        if (member := members.get(score.name))
    ]


def visible_limits(access: Access, version: ModelVersion) -> list[str]:
    """Where one tells of an example that was left out, it gets that test's own name."""
    members = _members(version, hidden_project_ids(access))

    def label(found: re.Match[str]) -> str:
        return members[found[0]]["label"] if found[0] in members else "a test"

    return [NEUTRAL_NAME.sub(label, limit) for limit in version.card.limits]


def _members(version: ModelVersion, hidden: set[int]) -> dict[str, Any]:
    runs = Run.objects.filter(version__pk=version.pk or 0)
    members = runs.values_list("data_set__members", flat=True).first() or {}
    return {name: each for name, each in members.items() if each["project"] not in hidden}


def visible_card(access: Access, version: ModelVersion) -> Card:
    """Without the hashes of the originals, which would tell whether a given file is here."""
    card = version.card.model_copy(update={"sources": []}, deep=True)
    card.data.name = data_name(version, hidden_project_ids(access))
    card.limits = visible_limits(access, version)
    card.evaluation.scores = [
        specimen.score.model_copy(update={"name": specimen.label})
        for specimen in visible_specimens(access, version)
    ]
    return card
