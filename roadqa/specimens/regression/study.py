"""One project's regression under one set of options."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import polars as pl
from django.db.models import QuerySet

from roadqa.projects.models import Mix, Project
from roadqa.specimens.regression.fitting import Fit, fit_pairs
from roadqa.specimens.regression.gathering import has_pendulums, pendulum_pairing, uncorrected_tests
from roadqa.specimens.regression.options import MOST_PAIRS, Options
from roadqa.specimens.regression.sources import Source, all_sources
from roadqa.web.prepared import prepared
from workers.texture.conversion import ConversionSettings
from workers.texture.pairing import Miss, Pairing
from workers.texture.quantities import MPD

DAYS_A_YEAR = 365.25
# Each band by the age in years at which it starts.
AGE_BANDS = {
    0: "Under 1 year",
    1: "1 to 3 years",
    3: "3 to 6 years",
    6: "6 to 10 years",
    10: "10 years or more",
}
UNKNOWN = "unknown"
MISSES = {
    "no_bpn20": "No BPN20: the surface temperature is missing, or outside the correction table",
    "no_f8": "The texture test that it pairs with gave no f8",
    "not_a_spot": "Covers a length of road rather than one spot",
    "no_place": "It has no position",
    "nothing_near": "No texture at its test point or within the distance",
    "other_surface": "The texture nearby is in another lane, wheel path, mix or layer",
    "no_date": "It or the texture nearby has no test date. Give both a date",
    "too_long_apart": "The texture there was measured too long before or after it",
    "coarse_fix": "Its GPS fix, or the texture's, is too coarse to tell. Give both a lane, and "
    "allow a distance that is longer than their accuracy",
    "ambiguous": "It could belong to several lanes or wheel paths. Say which, for both tests",
    "partner_taken": "Its texture value is already paired with a closer pendulum test",
}


@dataclass(frozen=True)
class Unpaired:
    code: str
    message: str
    # Each has `test` and `name`.
    tests: pl.DataFrame

    @property
    def count(self) -> int:
        return len(self.tests)


@dataclass(frozen=True)
class Study:
    project: Project
    # Of the project's results.
    revision: str
    conversion: ConversionSettings
    options: Options

    def shared(self) -> "Study":
        """An equal one, which may already have worked out its fits for someone else."""
        return _first_of(self, self.project.units, *self._mixes)

    @property
    def has_pendulums(self) -> bool:
        return has_pendulums(self.project, self.revision)

    @cached_property
    def pair_counts(self) -> dict[Source, int]:
        usable = [each for each in all_sources().values() if each.has_f8 or not self._needs_f8]
        return {source: len(self._pairs_of(source)) for source in usable}

    @cached_property
    def source(self) -> Source:
        if self.options.texture == MOST_PAIRS:
            return max(self.pair_counts, key=self._promise)
        self.options.check()
        return all_sources()[self.options.texture]

    @property
    def conversion_note(self) -> str:
        is_converted = self.source.depth == MPD.key and "mtd_mm" in self.options.predictors
        return self.conversion.conversion_note() if is_converted else ""

    def mtd_mm(self, depth_mm: pl.Series) -> pl.Series:
        if self.source.depth != MPD.key:
            return depth_mm
        return self.conversion.mtd_mm(depth_mm)  # type: ignore[arg-type,return-value]

    @cached_property
    def overall(self) -> Fit:
        pairs = self._pairs_of(self.source)
        named = pairs.with_columns(
            bpn20="value",
            mtd_mm=self.mtd_mm(pairs["value_partner"]),
            f8="f8_partner",
            mix=pl.coalesce("mix", "mix_partner"),
        )
        return fit_pairs(self._with_surfaces(named), self.options.predictors)

    @cached_property
    def groups(self) -> list[Fit]:
        if self.options.by == "none":
            return []
        by_mix = self.options.by == "mix"
        names = self._mix_names if by_mix else AGE_BANDS
        labels = [*names.items(), (None, "No mix given" if by_mix else "Age not known")]
        parts = self.overall.pairs.partition_by("mix" if by_mix else "age_band", as_dict=True)
        predictors = self.options.predictors
        return [
            fit_pairs(parts[key,], predictors, UNKNOWN if key is None else str(key), label)
            for key, label in labels
            if (key,) in parts
        ]

    def fit_of(self, key: str) -> Fit:
        """The group with this key, or else the overall fit."""
        return next((group for group in self.groups if group.key == key), self.overall)

    @cached_property
    def unpaired(self) -> list[Unpaired]:
        pairing = self._pairing(self.source)
        found = {
            miss.name.lower(): pairing.unpaired.filter(pl.col("miss") == miss) for miss in Miss
        }
        found["no_bpn20"] = uncorrected_tests(self.project, self.revision)
        found["no_f8"] = pairing.pairs.join(self.overall.pairs, "id", "anti")
        every = (Unpaired(code, MISSES[code], tests) for code, tests in found.items())
        return sorted((each for each in every if each.count), key=lambda each: -each.count)

    @property
    def unpaired_count(self) -> int:
        return sum(each.count for each in self.unpaired)

    @property
    def pendulum_count(self) -> int:
        return self.overall.n + self.unpaired_count

    @property
    def _needs_f8(self) -> bool:
        return "f8" in self.options.predictors

    @cached_property
    def _mixes(self) -> list[tuple]:
        return _mixes_in.rows(self.project.pk)

    @property
    def _mix_names(self) -> dict[int, str]:
        return {pk: name for pk, name, _ in self._mixes}

    def _pairing(self, source: Source) -> Pairing:
        return pendulum_pairing(self.project, self.revision, source, self.options.reach)

    def _promise(self, source: Source) -> tuple[int, float]:
        """With no pairs at all, the source that came nearest has the most useful reasons."""
        return self.pair_counts[source], float(self._pairing(source).unpaired["miss"].sum())

    def _pairs_of(self, source: Source) -> pl.DataFrame:
        pairs = self._pairing(source).pairs
        return pairs.drop_nulls("f8_partner") if self._needs_f8 else pairs

    def _with_surfaces(self, pairs: pl.DataFrame) -> pl.DataFrame:
        schema = {"mix": pairs.schema["mix"], "mix_name": pl.String(), "mix_laid_on": pl.Date()}
        mixes = pl.DataFrame(self._mixes, schema, orient="row")
        laid_on = pl.coalesce("laid_on", "laid_on_partner", "mix_laid_on")
        age = (pl.coalesce("tested_on", "tested_on_partner") - laid_on).dt.total_days()
        years = pl.when(age >= 0).then(age / DAYS_A_YEAR)
        bands = [pl.when(years >= start).then(start) for start in reversed(AGE_BANDS)]
        joined = pairs.join(mixes, "mix", "left", maintain_order="left")
        return joined.with_columns(age_years=years, age_band=pl.coalesce(bands))


@lru_cache(maxsize=16)
def _first_of(study: Study, *facts: object) -> Study:
    return study


@prepared
def _mixes_in(project_id: int) -> QuerySet[Mix, Any]:
    return Mix.objects.filter(project=project_id).values_list("pk", "name", "laid_on")
