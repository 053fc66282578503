"""A laboratory's coating results that may count elsewhere, such as in a pooled database."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

from roadqa.coating.models import Estimate, Reading, Tray
from roadqa.projects.models import Project
from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Analysis, Test
from roadqa.storage.files import Stored
from roadqa.training.models import ModelVersion
from roadqa.training.versions import starter_version
from workers.coating.spec import COVERAGE
from workers.contract import Basis


@dataclass(frozen=True)
class ConfirmedResult:
    test: Test
    # Shared by the bottles and times of one result. Blank where the aggregate is not stated.
    series: str
    bottle: str
    aggregate: str
    source: str
    binder: str
    additive: str
    additive_pct: float | None
    # Keys of `PROCEDURES`, and of that procedure's `Scale`.
    procedure: str
    scale: str
    conditioning_h: float | None
    # "photo" or "visual".
    method: str
    # Of `coverage_pct`: measured or validated.
    basis: str
    method_version: str
    model_hash: str
    # 0 for the starter. None where no model read it, or one that is no longer here.
    model_version: int | None
    # `coverage_pct` and, from a photo, whatever else is not indicative.
    values: dict[str, float]
    # photo.jpg, which has no EXIF, and its masks stones.png and classes.png. Empty if visual.
    files: dict[str, Stored]


def confirmed_results(projects: Iterable[Project]) -> list[ConfirmedResult]:
    """Up to two for each current tray: its confirmed or validated photo, and its operators' mean.

    Nothing indicative, retracted or held for blind entry. It takes three queries.
    """
    projects = list(projects)
    trays = Tray.objects.filter(
        project__in=projects, held_for=0, test__analysis__state=Analysis.State.CURRENT
    )
    related = trays.select_related("test__mix", "test__analysis", "automatic", "confirmed")
    loaded = related.defer("automatic__stones", "confirmed__stones").prefetch_related("estimates")
    versions = ModelVersion.objects.filter(
        organisation__in={project.organisation_id for project in projects}, method="coating"
    )
    numbers = dict(versions.values_list("sha256", "number"))
    if starter := starter_version("coating"):
        numbers[starter.sha256] = starter.number
    return [result for tray in loaded.order_by("pk") for result in _results_of(tray, numbers)]


def mean_estimate_pct(estimates: Iterable[Estimate]) -> float | None:
    given = [each.coverage_pct for each in estimates if each.coverage_pct is not None]
    return fmean(given) if given else None


def _results_of(tray: Tray, numbers: dict[str, int]) -> Iterator[ConfirmedResult]:
    reading = tray.confirmed or tray.automatic
    if reading and reading.bases.get(COVERAGE.key, Basis.INDICATIVE) != Basis.INDICATIVE:
        yield _result(tray, "photo", reading, numbers)
    if (mean_pct := mean_estimate_pct(tray.standing_estimates)) is not None:
        visual = Reading(
            values={COVERAGE.key: mean_pct}, bases={COVERAGE.key: Basis.MEASURED.value}
        )
        yield _result(tray, "visual", visual, numbers)


def _result(tray: Tray, method: str, reading: Reading, numbers: dict[str, int]) -> ConfirmedResult:
    copied = ("series", "bottle", "aggregate", "source", "binder", "additive", "additive_pct")
    return ConfirmedResult(
        test=tray.test,
        **{name: getattr(tray, name) for name in (*copied, "procedure", "conditioning_h")},
        scale=tray.followed.scale.key,
        method=method,
        basis=reading.bases[COVERAGE.key],
        method_version=reading.method_version,
        model_hash=reading.model_hash,
        model_version=numbers.get(reading.model_hash),
        values={n: it for n, it in reading.values.items() if reading.bases[n] != Basis.INDICATIVE},
        files={
            name: artefact_file(tray.project_id, reading.artefacts[name])
            for name in ("photo.jpg", "stones.png", "classes.png")
            if name in reading.artefacts
        },
    )
