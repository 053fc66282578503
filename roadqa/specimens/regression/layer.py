"""Predicted BPN for the map. It is worked out on request, and never stored."""

import hashlib
import threading
from dataclasses import asdict, replace
from functools import lru_cache, partial

import numpy as np
import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from roadqa.jobs.events import publish
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.derived import Derived, Estimate
from roadqa.results.models import Test
from roadqa.specimens.models import TextureSettings
from roadqa.specimens.regression.gathering import COUNTED_BASES
from roadqa.specimens.regression.options import Options
from roadqa.specimens.regression.stamps import revision_for_pairs
from roadqa.specimens.regression.study import Study
from roadqa.web.prepared import prepared
from workers.refusals import Refusal
from workers.statistics.regression import Regression
from workers.texture.conversion import ConversionSettings
from workers.texture.quantities import BPN20, F8

PREDICTED = replace(
    BPN20, key="bpn20_predicted", label="Predicted pendulum number", short_label="Predicted BPN20"
)
_FITTING_LOCKS = [threading.Lock() for _ in range(64)]


def layer_study(project: Project) -> Study:
    """The regression under the options that the project's map uses."""
    stored = _settings.first(project.pk) or TextureSettings()
    line = {
        name: it for name, it in stored.chosen.items() if name in ConversionSettings.model_fields
    }
    options = Options(**stored.friction_layer)
    return Study(project, revision_for_pairs(project), ConversionSettings(**line), options)


@prepared
def _settings(project_id: int) -> QuerySet[TextureSettings]:
    return TextureSettings.objects.filter(project=project_id)


@transaction.atomic
def save_layer_options(project: Project, options: Options) -> None:
    """The layer is always the overall fit. Options that can never give one are refused."""
    lock_project(project.pk)
    options.check()
    chosen = {"friction_layer": asdict(options.overall)}
    TextureSettings.objects.update_or_create(project=project, defaults=chosen)
    publish(project.pk, "results", tests=[])


def predicted_layer(project: Project) -> Derived | None:
    return layer_of(layer_study(project))


def layer_of(study: Study) -> Derived | None:
    # Every open map asks as soon as a result arrives, and one fit serves them all.
    with _FITTING_LOCKS[study.project.pk % len(_FITTING_LOCKS)]:
        return _fitted(study)


@lru_cache(maxsize=64)
def _fitted(study: Study) -> Derived | None:
    if not study.has_pendulums:
        return None
    try:
        fit = study.overall
    except Refusal:
        return None
    if fit.line is None or not fit.is_significant:
        return None
    source, line = study.source, fit.line
    # The measured depth's own range, which no rounding in the conversion can narrow.
    depths_mm = fit.pairs["value_partner"].to_numpy()
    on_depth = "mtd_mm" in fit.predictors
    layer = Derived(
        quantity=PREDICTED,
        base=source.depth if on_depth else F8.key,
        methods=(source.method,),
        bases=COUNTED_BASES,
        valid=(float(depths_mm.min()), float(depths_mm.max())) if on_depth else line.ranges["f8"],
        estimate=partial(_estimate, study, line),
        version=hashlib.sha256(
            repr((study.revision, study.conversion, study.options)).encode()
        ).hexdigest(),
        note=_note(study, line),
        without_tests=_survey_tests(study) if source.spots_only else (),
    )
    if len(fit.predictors) == 1:
        return layer
    return replace(layer, second=F8.key, second_valid=line.ranges["f8"])


def _estimate(study: Study, line: Regression, *values: np.ndarray) -> Estimate:
    columns = dict(zip(line.slopes, values, strict=True))
    if "MTD" in columns:
        columns["MTD"] = study.mtd_mm(pl.Series(columns["MTD"])).to_numpy()
    predicted = line.predict(columns)
    return predicted.value, predicted.prediction_low, predicted.prediction_high


def _survey_tests(study: Study) -> tuple[int, ...]:
    tests = study.project.tests.filter(method=study.source.method).exclude(shape=Test.Shape.POINT)
    return tuple(tests.values_list("pk", flat=True))


def _note(study: Study, line: Regression) -> str:
    return (
        f"Fitted on {' and '.join(line.slopes)} ({study.source.label.lower()}), all mixes "
        f"together, from {line.n} pairs with r² {line.r_squared:.2f}; 95\u00a0% prediction interval"
    )
