"""Finding an organisation's models. The starter is among them as version 0."""

from functools import cache
from pathlib import Path

from roadqa.accounts.models import Organisation
from roadqa.training.models import ModelVersion, Promotion
from roadqa.training.registry import TRAINABLES
from workers.contract import InputFile
from workers.learning.learner import LearnerSpec
from workers.learning.model import Model, read_model
from workers.learning.training import load_model
from workers.refusals import CannotRead


def model_in_use(organisation: Organisation, method: str) -> ModelVersion | None:
    """None is the starter."""
    latest = Promotion.objects.binding(organisation, method).select_related("version").first()
    return latest.version if latest else None


def version_in_use(organisation: Organisation, method: str) -> ModelVersion | None:
    """With the starter as version 0. None only where a method has no model at all."""
    return model_in_use(organisation, method) or starter_version(method)


def starter_version(method: str) -> ModelVersion | None:
    path = TRAINABLES[method].learner.starter if method in TRAINABLES else None
    return _starter_version(method, path) if path and path.exists() else None


@cache
def _starter_version(method: str, path: Path) -> ModelVersion:
    model = read_model(InputFile.at(path), method)
    return ModelVersion(
        method=method,
        number=0,
        sha256=model.sha256,
        origin=ModelVersion.Origin.STARTER,
        card_json=model.card.model_dump(mode="json"),
        created_at=model.card.made_at,
    )


def versions_of(organisation: Organisation, method: str) -> list[ModelVersion]:
    """Newest first."""
    own = ModelVersion.objects.filter(organisation=organisation, method=method)
    return [*own.select_related("created_by"), *filter(None, [starter_version(method)])]


def version_numbered(organisation: Organisation, method: str, number: int) -> ModelVersion | None:
    if number == 0:
        return starter_version(method)
    own = ModelVersion.objects.filter(organisation=organisation, method=method)
    return own.filter(number=number).first()


def version_with_hash(organisation: Organisation, method: str, sha256: str) -> ModelVersion | None:
    """None for the starter of an earlier RoadQA."""
    starter = starter_version(method)
    if starter and starter.sha256 == sha256:
        return starter
    own = ModelVersion.objects.filter(organisation=organisation, method=method)
    return own.filter(sha256=sha256).first()


def load_version(learner: LearnerSpec, version: ModelVersion | None) -> Model | None:
    """Only for workers: it imports the trainer. With no version, it is the starter, if any."""
    if version is None or version.number == 0:
        return load_model(learner) if learner.starter else None
    if not (path := version.file.local_path()).exists():
        raise CannotRead(
            "model_missing",
            f"The model's {str(version).lower()} is missing from the server. Ask your "
            "administrator to restore it, or a manager to promote another under Models.",
        )
    return load_model(learner, InputFile(path, version.file_name))
