"""A project's own conversion from MPD to MTD, fitted to its sand patches."""

from dataclasses import dataclass

import numpy as np

from roadqa.projects.models import Project
from roadqa.specimens.regression.fitting import SIGNIFICANCE
from roadqa.specimens.regression.gathering import sand_patch_pairing
from roadqa.specimens.regression.layer import layer_study
from roadqa.specimens.regression.sources import all_sources
from workers.refusals import CannotAnalyse
from workers.statistics.regression import fit
from workers.texture.conversion import PUBLISHED_LINES
from workers.texture.quantities import MPD

FEWEST_PAIRS = 3
DECIMALS = 3


@dataclass(frozen=True)
class OwnLine:
    source: str
    n: int
    r_squared: float
    p: float
    intercept_mm: float
    slope: float
    # The standard error of one estimate, which allows for the two fitted numbers.
    error_mm: float
    # The root mean square error of each published line on the same pairs.
    published_errors_mm: dict[str, float]
    mpd_range_mm: tuple[float, float]


def fit_own_line(project: Project) -> OwnLine:
    """Pairs as the friction page does, with the one source of MPD that has most pairs."""
    study = layer_study(project)
    by_source = {
        source: sand_patch_pairing(project, source, study.options.reach).pairs
        for source in all_sources().values()
        if source.depth == MPD.key
    }
    source, pairs = max(by_source.items(), key=lambda item: len(item[1]))
    _refuse_too_few(len(pairs))
    mpd_mm, mtd_mm = pairs["value_partner"].to_numpy(), pairs["value"].to_numpy()
    line = fit({"MPD": mpd_mm}, mtd_mm, "Sand patch MTD")
    if line.p >= SIGNIFICANCE or line.slopes["MPD"].value <= 0:
        raise CannotAnalyse(
            "no_relation",
            f"Sand patch MTD does not rise with MPD in these {line.n} pairs (r² = "
            f"{line.r_squared:.2f}, p = {line.p:.2f}), so they give no line. Keep a published "
            "one, or add pairs from finer and coarser surfaces.",
        )
    errors_mm = {
        name: float(np.sqrt(np.mean(np.square(intercept_mm + slope * mpd_mm - mtd_mm))))
        for name, (intercept_mm, slope) in PUBLISHED_LINES.items()
    }
    return OwnLine(
        source=source.label,
        n=line.n,
        r_squared=line.r_squared,
        p=line.p,
        intercept_mm=round(line.intercept.value, DECIMALS),
        slope=round(line.slopes["MPD"].value, DECIMALS),
        error_mm=line.residual_sd,
        published_errors_mm=errors_mm,
        mpd_range_mm=line.ranges["MPD"],
    )


def _refuse_too_few(count: int) -> None:
    if count < FEWEST_PAIRS:
        raise CannotAnalyse(
            "too_few_points",
            f"A line needs at least {FEWEST_PAIRS} sand patches with an MPD measured at the same "
            f"spot, and this project has {count}. Run the laser over your sand patch points.",
        )
