"""The model that an analysis runs with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from roadqa.accounts.models import Organisation
from roadqa.training.models import Validation
from roadqa.training.validations import LAPSED, lapsed_validation, standing_validation
from roadqa.training.versions import load_version, model_in_use
from workers.contract import Basis, MethodSpec, Notice, Outcome
from workers.learning.model import Model


@dataclass(frozen=True)
class ModelUsed:
    """Both are None where a method has no model."""

    model: Model | None = None
    validation: Validation | None = None
    warnings: tuple[Notice, ...] = ()


def model_to_use(
    organisation: Organisation, spec: MethodSpec, settings: Mapping[str, Any]
) -> ModelUsed:
    """Only for workers: it loads the weights."""
    learner = spec.learner
    if learner is None:
        return ModelUsed()
    version = model_in_use(organisation, learner.method)
    if version is None and not learner.needs_model(spec.parse_settings(settings)):
        return ModelUsed()
    model = load_version(learner, version)
    if model is None:
        return ModelUsed()
    if lapsed_validation(organisation, learner.method, model.sha256):
        return ModelUsed(model, warnings=(Notice("outside_validation", LAPSED),))
    return ModelUsed(model, standing_validation(organisation, learner.method, model.sha256))


def deny_validated(outcome: Outcome) -> None:
    """Without a standing validation, no model or card can make a value `validated`."""
    if outcome.basis == Basis.VALIDATED:
        outcome.basis = Basis.INDICATIVE
    for name, basis in outcome.other_bases.items():
        if basis == Basis.VALIDATED:
            outcome.other_bases[name] = Basis.INDICATIVE
