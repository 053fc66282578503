"""What the page's plots draw, in the project's units."""

from typing import Any

import numpy as np

from roadqa.projects.display import Shown, shown
from roadqa.specimens.regression.fitting import QUANTITIES, Fit
from roadqa.specimens.regression.study import Study

# One city's fit, published with the texture method. It is drawn, and never used.
PAPER_INTERCEPT, PAPER_PER_MM = 56.622, 3.055
BAND_POINTS = 41
FITTED = Shown("", 1.0, 1)


def chart_of(study: Study, fit: Fit) -> dict[str, Any]:
    """One predictor is the x axis. Two have no one axis, so the fitted value takes it."""
    column = fit.predictors[0] if len(fit.predictors) == 1 else "fitted"
    quantity = QUANTITIES.get(column)
    axis = shown(study.project, quantity) if quantity else FITTED
    label = quantity.short_label if quantity else "Fitted BPN20"
    is_split = bool(study.groups) and fit is study.overall
    return {
        "xTitle": f"{label} ({axis.unit})" if axis.unit else label,
        "xDecimals": axis.decimals,
        "series": [
            _series(study, fit, part, column, axis)
            for part in (study.groups if is_split else [fit])
        ],
        "band": _band(fit, axis),
        "paper": _paper_line(fit, axis) if column == "mtd_mm" else None,
    }


def _series(study: Study, whole: Fit, part: Fit, column: str, axis: Shown) -> dict[str, Any]:
    rows = whole.rows.join(part.pairs, "id", "semi")
    has_own_line = part is not whole and len(part.predictors) == 1
    return {
        "name": part.label if part.key else "Pairs",
        "colour": next((at for at, each in enumerate(study.groups) if each is part), 0),
        "x": (rows[column] * axis.factor).round(5).to_list(),
        **{name: rows[name].round(3).to_list() for name in ("bpn20", "fitted", "residual")},
        "tests": rows.select("test", "name", "test_partner", "name_partner").rows(),
        "band": _band(part, axis) if has_own_line else None,
    }


def _band(fit: Fit, axis: Shown) -> dict[str, Any] | None:
    if fit.line is None:
        return None
    if len(fit.predictors) == 1:
        [(name, ends)] = fit.line.ranges.items()
        x = np.linspace(*ends, BAND_POINTS)
        predicted = fit.line.predict({name: x})
    else:
        # Two pairs with one fitted value may lie differently, so each has its own interval.
        rows = fit.rows.sort("fitted")
        predicted = fit.line.predict(dict(zip(fit.line.slopes, rows[fit.predictors], strict=True)))
        x = predicted.value
    return {
        "isSignificant": fit.is_significant,
        "x": (x * axis.factor).round(5).tolist(),
        **{name: column.round(3).tolist() for name, column in vars(predicted).items()},
    }


def _paper_line(fit: Fit, axis: Shown) -> dict[str, list[float]]:
    ends_mm = np.quantile(fit.pairs["mtd_mm"].to_numpy(), [0, 1])
    return {
        "x": (ends_mm * axis.factor).tolist(),
        "y": (PAPER_INTERCEPT + PAPER_PER_MM * ends_mm).tolist(),
    }
