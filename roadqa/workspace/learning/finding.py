"""What an address names. What this person may not see is a 404."""

from collections.abc import Iterable
from typing import TypeVar

from django.db.models import Model
from django.http import Http404
from django.shortcuts import get_object_or_404

from roadqa.projects.access import Access
from roadqa.training.comparing import visible_comparisons
from roadqa.training.data_sets import visible_data_sets
from roadqa.training.models import Comparison, DataSet, ModelVersion, Run, Validation
from roadqa.training.registry import TRAINABLES, Trainable
from roadqa.training.rights import require_model_manager
from roadqa.training.runs import runs_of
from roadqa.training.versions import version_numbered

Row = TypeVar("Row", bound=Model)


def find_trainable(method: str) -> Trainable:
    if method not in TRAINABLES:
        raise Http404(f"{method} is no method that learns.")
    return TRAINABLES[method]


def find_version(access: Access, method: str, number: int) -> ModelVersion:
    version = version_numbered(access.project.organisation, find_trainable(method).method, number)
    if version is None:
        raise Http404(f"There is no version {number}.")
    return version


def find_run(access: Access, method: str, run_id: int) -> Run:
    require_model_manager(access)
    return get_object_or_404(runs_of(access, find_trainable(method).method), pk=run_id)


def find_data_set(access: Access, method: str, data_set_id: int) -> DataSet:
    require_model_manager(access)
    return _among(visible_data_sets(access, find_trainable(method).method), data_set_id)


def find_comparison(access: Access, method: str, comparison_id: int) -> Comparison:
    require_model_manager(access)
    return _among(visible_comparisons(access, find_trainable(method).method), comparison_id)


def find_validation(access: Access, method: str, validation_id: int) -> Validation:
    own = Validation.objects.binding(access.project.organisation, method)
    return get_object_or_404(own, pk=validation_id)


def _among(rows: Iterable[Row], pk: int) -> Row:
    for row in rows:
        if row.pk == pk:
            return row
    raise Http404("There is no such thing among this organisation's models.")
