"""The paper's errors for a predicted height map, and MTD and f8 against the reference's."""

from collections.abc import Sequence

import numpy as np

from workers.learning.card import Figures, Score
from workers.refusals import Refusal
from workers.texture.photo.grid import PITCH_MM
from workers.texture.photo.spec import PhotoSettings
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.height_map import HeightMap

# REL and δ are ratios, so they need depths below a datum that no point reaches.
DATUM_ABOVE_PEAK_MM = 1.0
LEAST_DEPTH_MM = 0.01
DELTA = 1.25
FEWEST_FOR_R = 3
MEANS = ("rel", "mae_mm", "delta1", "delta2", "delta3")


def figures_of(heights_mm: np.ndarray, reference_mm: np.ndarray) -> Figures:
    """Both cover the same points, so that MTD and f8 are compared like for like."""
    heights_mm = np.where(np.isfinite(reference_mm), heights_mm, np.nan)
    found, reference = _texture(heights_mm), _texture(reference_mm)
    figures = height_errors(heights_mm, reference_mm)
    for name in sorted(found.keys() & reference.keys()):
        figures |= {name: found[name], f"reference_{name}": reference[name]}
    return figures


def height_errors(heights_mm: np.ndarray, reference_mm: np.ndarray) -> Figures:
    known = np.isfinite(reference_mm)
    found, true = (each[known] - each[known].mean() for each in (heights_mm, reference_mm))
    datum_mm = true.max() + DATUM_ABOVE_PEAK_MM
    depths_mm, true_depths_mm = np.maximum(datum_mm - found, LEAST_DEPTH_MM), datum_mm - true
    ratios = np.maximum(depths_mm / true_depths_mm, true_depths_mm / depths_mm)
    errors_mm = np.abs(found - true)
    return {
        "rmse_mm": _rms(errors_mm),
        "mae_mm": float(errors_mm.mean()),
        "rel": float((errors_mm / true_depths_mm).mean()),
        **{f"delta{power}": float((ratios < DELTA**power).mean()) for power in (1, 2, 3)},
    }


def summarise(scores: Sequence[Score]) -> Figures:
    """Each specimen counts alike, whatever its area."""
    figures = {name: float(np.mean([each.figures[name] for each in scores])) for name in MEANS}
    figures["rmse_mm"] = _rms(np.array([each.figures["rmse_mm"] for each in scores]))
    found, true = _both(scores, "mtd_mm")
    if found.size:
        figures |= {
            "mtd_rmse_mm": _rms(found - true),
            "mtd_mae_mm": float(np.abs(found - true).mean()),
            "mtd_bias_mm": float((found - true).mean()),
            "mtd_error_pct": 100 * float(np.abs(found / true - 1).mean()),
            **_correlation("mtd_r", found, true),
        }
    found, true = _both(scores, "f8")
    if found.size:
        figures |= {
            "f8_mae": float(np.abs(found - true).mean()),
            **_correlation("f8_r", found, true),
        }
    return figures


def _texture(heights_mm: np.ndarray) -> Figures:
    """Empty for a map with too many holes, which still has its height errors."""
    try:
        values = analyse_surface(HeightMap(heights_mm, PITCH_MM, PITCH_MM), PhotoSettings()).values
    except Refusal:
        return {}
    return {name: values[name] for name in ("mtd_mm", "f8") if name in values}


def _both(scores: Sequence[Score], name: str) -> np.ndarray:
    figures = [score.figures for score in scores if name in score.figures]
    return np.array([[each[key] for each in figures] for key in (name, f"reference_{name}")])


def _correlation(name: str, found: np.ndarray, true: np.ndarray) -> Figures:
    if found.size < FEWEST_FOR_R or not (np.ptp(found) and np.ptp(true)):
        return {}
    return {name: float(np.corrcoef(found, true)[0, 1])}


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.square(values).mean()))
