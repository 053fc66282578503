"""Validating the photo model against sand patches."""

from dataclasses import asdict

from django.db import transaction

from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.specimens.photos.comparing import Comparison
from roadqa.specimens.photos.correcting import Correction
from roadqa.training.models import Validation
from roadqa.training.rights import require_model_manager
from roadqa.training.validations import (
    Evidence,
    record_validation,
    standing_validation,
    why_never_valid,
)
from roadqa.training.versions import version_in_use, version_numbered
from workers.refusals import Refusal
from workers.statistics.agreement import Calibration
from workers.texture.photo.spec import SPEC as PHOTO
from workers.texture.quantities import MTD

FEWEST_POINTS = 12
# Of the error of guessing the mean, which a model that knows nothing may just beat by luck.
MOST_OF_GUESSING = 0.8
LEAST_TOLERANCE_MM, MOST_TOLERANCE_MM = 0.01, 1.0


def model_comparison(project: Project, number: int | None = None) -> Comparison | None:
    """Of that version of the model, or else of the one in use. None if there is no such model."""
    version = (
        version_in_use(project.organisation, PHOTO.name)
        if number is None
        else version_numbered(project.organisation, PHOTO.name, number)
    )
    return Comparison(project, PHOTO.name, version) if version else None


def validation_of(comparison: Comparison) -> Validation | None:
    version, organisation = comparison.version, comparison.project.organisation
    return standing_validation(organisation, PHOTO.name, version.sha256) if version else None


def obstacle(comparison: Comparison) -> Refusal | None:
    """What stands in the way, whatever the tolerance."""
    if comparison.version and (refusal := why_never_valid(comparison.version)):
        return refusal
    fit, count = comparison.calibration, len({each.point_id for each in comparison.pairs})
    if count < FEWEST_POINTS:
        return Refusal(
            "too_few_points",
            f"Validating needs {FEWEST_POINTS} test points with a sand patch and a photo that "
            f"this model analysed and never trained on. There are {count}.",
        )
    if fit is None:
        return Refusal("no_spread", comparison.why_no_calibration)
    if fit.slope <= 0 or fit.left_out_rmse >= MOST_OF_GUESSING * fit.guessing_rmse:
        return Refusal(
            "no_better_than_guessing",
            "The photos do not follow the sand patches clearly better than always guessing the "
            "mean would. Add points on finer and coarser surfaces, or train the model on your "
            "own photosets.",
        )
    return None


@transaction.atomic
def validate(access: Access, tolerance_mm: float, number: int | None = None) -> Validation:
    require_model_manager(access)
    lock_project(access.project.pk)
    if not LEAST_TOLERANCE_MM <= tolerance_mm <= MOST_TOLERANCE_MM:
        message = f"Give a tolerance of {LEAST_TOLERANCE_MM:g} to {MOST_TOLERANCE_MM:g} mm."
        raise Refusal("bad_tolerance", message)
    if (comparison := model_comparison(access.project, number)) is None:
        raise Refusal("unknown_model", "There is no such version of the photo model.")
    if refusal := obstacle(comparison):
        raise refusal
    assert comparison.version is not None
    assert comparison.calibration is not None
    evidence = _evidence(comparison, comparison.calibration, tolerance_mm)
    return record_validation(access, PHOTO.name, comparison.version.sha256, evidence)


def _evidence(comparison: Comparison, fit: Calibration, tolerance_mm: float) -> Evidence:
    test_ids = [each.test for each in comparison.pairs]
    hashes = comparison.project.tests.filter(pk__in=test_ids).values_list("analysis__input_hashes")
    return Evidence(
        quantity=MTD.key,
        unit=MTD.unit,
        error=fit.left_out_rmse,
        bias=fit.left_out_bias,
        n=fit.groups,
        tolerance=tolerance_mm,
        test_ids=test_ids,
        reference_test_ids=[each.sand_patch_test for each in comparison.pairs],
        sources={source for (sources,) in hashes for source in sources},
        correction=asdict(_correction(comparison, fit)),
    )


def _correction(comparison: Comparison, fit: Calibration) -> Correction:
    at_0, at_1 = (fit.intercept + fit.slope * comparison.conversion.mtd_mm(mm) for mm in (0, 1))
    depths_mm = [each.mpd_mm for each in comparison.pairs]
    photos = comparison.project.tests.filter(pk__in=[each.test for each in comparison.pairs])
    has_typed_widths = photos.filter(analysis__settings__has_key="width_mm").exists()
    return Correction(at_0, at_1 - at_0, min(depths_mm), max(depths_mm), has_typed_widths)
