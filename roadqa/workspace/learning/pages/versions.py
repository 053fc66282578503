"""A version's card, and the decisions about it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from roadqa.projects.access import Access, ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.training import promoting
from roadqa.training.display import look_of_error
from roadqa.training.models import ModelVersion, Validation
from roadqa.training.registry import Trainable
from roadqa.training.rights import can_manage_models, hidden_project_ids
from roadqa.training.validations import lapsed_validation, standing_validation, withdraw_validation
from roadqa.training.versions import version_in_use, version_with_hash
from roadqa.ui.feedback import announced
from roadqa.workspace.learning.cards import basis_of, data_name, visible_limits, visible_specimens
from roadqa.workspace.learning.figures import (
    Column,
    breakdowns,
    columns_in,
    columns_of,
    duration_label,
    setting_lines,
)
from roadqa.workspace.learning.finding import find_trainable, find_validation, find_version

HEADLINE_COUNT = 4
MOST_SPECIMENS = 200
Context = dict[str, Any]


@project_page()
def card(request: ProjectRequest, project: Project, method: str, number: int) -> HttpResponse:
    trainable, version = find_trainable(method), find_version(request.access, method, number)
    columns = columns_of(project, trainable.learner.metrics)
    context = {"project": project, "trainable": trainable, "version": version, "card": version.card}
    context |= _standing(request.access, version) | _making(request.access, trainable, version)
    context |= _errors(columns, version) | _specimens(request.access, columns, version)
    return render(request, "learning/card.html", context)


@project_page()
@require_POST
def promote(request: ProjectRequest, project: Project, method: str, number: int) -> HttpResponse:
    version = find_version(request.access, method, number)
    with announced(request, f"{version} is now in use in every project of {project.organisation}."):
        promoting.promote(request.access, version)
    return redirect("models-of", project.pk, method)


@project_page()
@require_POST
def roll_back(request: ProjectRequest, project: Project, method: str, number: int) -> HttpResponse:
    version = find_version(request.access, method, number)
    with announced(request, f"{version} is no longer in use."):
        promoting.roll_back(request.access, method, version.number)
    return redirect("models-of", project.pk, method)


@project_page()
@require_POST
def withdraw(
    request: ProjectRequest, project: Project, method: str, validation_id: int
) -> HttpResponse:
    with announced(request, "The validation is withdrawn. Results keep their basis until rerun."):
        withdraw_validation(request.access, find_validation(request.access, method, validation_id))
    return redirect("models-of", project.pk, method)


def _standing(access: Access, version: ModelVersion) -> Context:
    organisation, method = access.project.organisation, version.method
    standing = standing_validation(organisation, method, version.sha256)
    validations = Validation.objects.binding(organisation, method).filter(model_hash=version.sha256)
    in_use = version_in_use(organisation, method)
    return {
        "can_manage_models": can_manage_models(access),
        "can_export": hidden_project_ids(access).isdisjoint(version.project_ids),
        "is_in_use": in_use is not None and in_use.number == version.number,
        "basis": basis_of(standing),
        "standing": standing,
        "lapsed": lapsed_validation(organisation, method, version.sha256),
        "validations": [
            (each, _agreement(access.project, each))
            for each in validations.select_related("made_by", "withdrawn_by")
        ],
    }


def _agreement(project: Project, validation: Validation) -> str:
    error, bias, tolerance = map(
        look_of_error(project, validation.unit).text,
        (validation.error, validation.bias, validation.tolerance),
    )
    return f"Error {error} and bias {bias}, with n = {validation.n}. The tolerance is {tolerance}."


def _making(access: Access, trainable: Trainable, version: ModelVersion) -> Context:
    made, organisation = version.card, access.project.organisation
    return {
        "data_name": data_name(version, hidden_project_ids(access)),
        "limits": visible_limits(access, version),
        "split": [
            (part, groups, made.data.examples.get(part))
            for part in ("training", "validation", "test")
            if (groups := made.data.groups.get(part)) is not None
        ],
        "started_from": version_with_hash(organisation, version.method, made.started_from),
        "took": duration_label(made.seconds),
        "settings": setting_lines(trainable.learner, made.settings),
        "curve": [epoch.model_dump() for epoch in made.curve],
    }


def _errors(columns: list[Column], version: ModelVersion) -> Context:
    overall = version.card.evaluation.overall
    headline = columns_in(columns, [overall])[:HEADLINE_COUNT]
    return {
        "headline": [(column, column.number(overall)) for column in headline],
        "breakdowns": breakdowns(columns, version.card.evaluation),
    }


def _specimens(access: Access, columns: list[Column], version: ModelVersion) -> Context:
    specimens = visible_specimens(access, version)
    figures = [specimen.score.figures for specimen in specimens]
    metrics = find_trainable(version.method).learner.example_metrics
    shown = columns_in(columns_of(access.project, metrics) or columns, figures)
    return {
        "specimen_columns": shown,
        "specimens": [
            (each, [column.number(each.score.figures) for column in shown])
            for each in specimens[:MOST_SPECIMENS]
        ],
        "unlisted_count": len(specimens[MOST_SPECIMENS:]),
        "hidden_count": len(version.card.evaluation.scores) - len(specimens),
    }
