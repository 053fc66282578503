"""Photo results beside the sand patches at the same test points."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
from django.db.models import Q, QuerySet

from roadqa.projects.models import Project
from roadqa.results.models import Analysis, Measurement, Test
from roadqa.specimens.defaults import project_defaults
from roadqa.specimens.photos.spots import spots_of
from roadqa.specimens.regression.sources import SAND_PATCH
from roadqa.training.models import ModelVersion
from workers.contract import Basis
from workers.refusals import Refusal
from workers.statistics.agreement import Agreement, Calibration, agreement, calibrate
from workers.texture.pairing import Reach, pair
from workers.texture.photo.spec import SPEC as PHOTO
from workers.texture.quantities import MPD, MTD

# Shorter than for friction, since any wear between the two would pass for the photo's error.
REACH = Reach(point_days=90)
NO_MIX = "No mix given"
COLUMNS: dict[str, tuple[str, Any]] = {
    "id": ("pk", pl.Int64),
    "test": ("test", pl.Int64),
    "value": ("value", pl.Float64),
    "point": ("test__test_point", pl.Int64),
    "point_name": ("test__test_point__name", pl.String),
    "name": ("test__name", pl.String),
    "mix": ("mix", pl.Int64),
    "mix_name": ("mix__name", pl.String),
    "laid_on": ("test__laid_on", pl.Date),
    "tested_on": ("tested_on", pl.Date),
}
# With these unknown, only a shared test point can make a pair.
UNUSED = (
    *("site", "lane", "wheel_path", "layer"),
    *("from_m", "to_m", "offset_m", "lon", "lat", "accuracy_m"),
)


@dataclass(frozen=True)
class Pair:
    point_id: int
    point: str
    mix: str
    test: int
    name: str
    sand_patch_test: int
    mpd_mm: float
    # Uncorrected: the photos' MPD by the project's present conversion.
    mtd_mm: float
    sand_patch_mm: float

    @property
    def difference_mm(self) -> float:
        return self.mtd_mm - self.sand_patch_mm


@dataclass(frozen=True)
class Comparison:
    """`version` is the model in question, and None for photosets."""

    project: Project
    method: str
    version: ModelVersion | None = None

    @cached_property
    def pairs(self) -> list[Pair]:
        return [each for each in self._all_pairs if each.point_id not in self._learnt_points]

    @property
    def learnt_count(self) -> int:
        """The test points that are left out because the model trained on them."""
        return len({each.point_id for each in self._all_pairs} & self._learnt_points)

    @cached_property
    def overall(self) -> Agreement | None:
        return _agreement(self.pairs) if self.pairs else None

    @cached_property
    def by_mix(self) -> dict[str, list[Pair]]:
        grouped = defaultdict(list)
        for each in self.pairs:
            grouped[each.mix].append(each)
        return dict(sorted(grouped.items()))

    @property
    def agreement_by_mix(self) -> dict[str, Agreement]:
        return {mix: _agreement(pairs) for mix, pairs in self.by_mix.items()}

    @property
    def calibration(self) -> Calibration | None:
        return None if isinstance(self._fitted, Refusal) else self._fitted

    @property
    def why_no_calibration(self) -> str:
        return self._fitted.message if isinstance(self._fitted, Refusal) else ""

    @cached_property
    def conversion(self) -> Any:
        return PHOTO.parse_settings(project_defaults(self.project, PHOTO))

    @cached_property
    def _fitted(self) -> Calibration | Refusal:
        columns = ([getattr(each, name) for each in self.pairs] for name in _FITTED)
        try:
            return calibrate(*columns)
        except Refusal as refusal:
            return refusal

    @cached_property
    def _all_pairs(self) -> list[Pair]:
        at_points = self.project.measurements.filter(
            is_current=True, test__shape=Test.Shape.POINT, test__test_point__isnull=False
        )
        model_hash = self.version.sha256 if self.version else ""
        photos = at_points.filter(
            method=self.method, quantity=MPD.key, analysis__model_hash=model_hash
        )
        patches = at_points.filter(method=SAND_PATCH.method, quantity=MTD.key, basis=Basis.MEASURED)
        paired = pair(_table(photos), _table(patches), REACH).pairs.sort("point_name", "test")
        return [self._pair(row) for row in paired.iter_rows(named=True)]

    def _pair(self, row: dict[str, Any]) -> Pair:
        return Pair(
            point_id=row["point"],
            point=row["point_name"],
            mix=row["mix_name"] or row["mix_name_partner"] or NO_MIX,
            test=row["test"],
            name=row["name"],
            sand_patch_test=row["test_partner"],
            mpd_mm=row["value"],
            mtd_mm=self.conversion.mtd_mm(row["value"]),
            sand_patch_mm=row["value_partner"],
        )

    @cached_property
    def _learnt_points(self) -> set[int]:
        """Another photo of a spot that the model knows is no test of it. Nor is a retracted one."""
        if not (sources := set(self.version.card.sources) if self.version else set()):
            return set()
        used = Analysis.objects.filter(test__project=self.project, test__shape=Test.Shape.POINT)
        learnt = {
            test
            for test, hashes in used.values_list("test", "input_hashes")
            if not sources.isdisjoint(hashes)
        }
        of_interest = Q(pk__in=learnt) | Q(pk__in=[each.test for each in self._all_pairs])
        tests = list(self.project.tests.filter(of_interest))
        spots = spots_of(tests)
        known = {spots[pk] for pk in learnt}
        return {it.test_point_id for it in tests if it.test_point_id and spots[it.pk] in known}


_FITTED = ("mtd_mm", "sand_patch_mm", "point_id")


def _agreement(pairs: list[Pair]) -> Agreement:
    return agreement([each.mtd_mm for each in pairs], [each.sand_patch_mm for each in pairs])


def _table(measurements: QuerySet[Measurement]) -> pl.DataFrame:
    rows = list(measurements.values_list(*(field for field, _ in COLUMNS.values())))
    table = pl.DataFrame(rows, {name: kind for name, (_, kind) in COLUMNS.items()}, orient="row")
    return table.with_columns(**dict.fromkeys(UNUSED, pl.lit(None, pl.Float64)), is_spot=True)
