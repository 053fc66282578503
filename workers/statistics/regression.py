"""Ordinary least squares with an intercept. Light enough for the web process."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import fdtrc, stdtr, stdtrit

from workers.refusals import CannotAnalyse

Floats = NDArray[np.float64]

# For two predictors this is |r| above 0.999998: one is the other, give or take rounding.
MAX_CONDITION = 1000.0
RELATIVE_ROUNDING = 1e-12


@dataclass(frozen=True)
class Coefficient:
    value: float
    standard_error: float
    p: float


@dataclass(frozen=True)
class Prediction:
    """The confidence interval is for the line; the prediction interval, for one new test."""

    value: Floats
    confidence_low: Floats
    confidence_high: Floats
    prediction_low: Floats
    prediction_high: Floats


@dataclass(frozen=True)
class Design:
    """Predictors about their means, in a form that keeps digits when they lie far from zero."""

    means: Floats
    # W, where W·Wᵀ is the inverse of the centred predictors' XᵀX.
    whitening: Floats
    n: int

    def leverage(self, points: Floats) -> Floats:
        return 1 / self.n + np.square((points - self.means) @ self.whitening).sum(axis=-1)


@dataclass(frozen=True)
class Regression:
    n: int
    intercept: Coefficient
    slopes: dict[str, Coefficient]
    r_squared: float
    adjusted_r_squared: float
    residual_sd: float
    p: float
    residuals: Floats = field(repr=False)
    ranges: dict[str, tuple[float, float]]
    design: Design = field(repr=False)

    @property
    def degrees_of_freedom(self) -> int:
        return self.n - len(self.slopes) - 1

    def predict(self, predictors: Mapping[str, ArrayLike], level: float = 0.95) -> Prediction:
        points = self._points(predictors)
        value = self.intercept.value + points @ [slope.value for slope in self.slopes.values()]
        leverage = self.design.leverage(points)
        spread = stdtrit(self.degrees_of_freedom, (1 + level) / 2) * self.residual_sd
        line, test = spread * np.sqrt(leverage), spread * np.sqrt(1 + leverage)
        return Prediction(value, value - line, value + line, value - test, value + test)

    def inside(self, predictors: Mapping[str, ArrayLike]) -> NDArray[np.bool_]:
        """Whether every predictor lies within the range that it was fitted on."""
        points = self._points(predictors)
        lows, highs = np.array(list(self.ranges.values())).T
        return np.asarray(((points >= lows) & (points <= highs)).all(axis=-1))

    def _points(self, predictors: Mapping[str, ArrayLike]) -> Floats:
        columns = [np.asarray(predictors[name], dtype=float) for name in self.slopes]
        return np.stack(np.broadcast_arrays(*columns), axis=-1)


def fit(
    predictors: Mapping[str, ArrayLike], response: ArrayLike, response_name: str = "The response"
) -> Regression:
    """Refusals quote the predictors' names and `response_name`."""
    names = list(predictors)
    x = np.column_stack([np.asarray(predictors[name], dtype=float) for name in names])
    y = np.asarray(response, dtype=float)
    _refuse_unfit(x, y, names, response_name)
    design = _design(x, names)
    centred_x, centred_y = x - design.means, y - y.mean()
    slopes = design.whitening @ ((centred_x @ design.whitening).T @ centred_y)
    residuals = centred_y - centred_x @ slopes
    freedom = len(y) - len(names) - 1
    sd = float(np.sqrt(residuals @ residuals / freedom))
    unexplained = min(1.0, float(residuals @ residuals / (centred_y @ centred_y)))
    slope_errors = sd * np.linalg.norm(design.whitening, axis=1)
    intercept_error = sd * float(np.sqrt(design.leverage(np.zeros(len(names)))))
    return Regression(
        n=len(y),
        intercept=_coefficient(y.mean() - design.means @ slopes, intercept_error, freedom),
        slopes={
            name: _coefficient(slope, error, freedom)
            for name, slope, error in zip(names, slopes, slope_errors, strict=True)
        },
        r_squared=1 - unexplained,
        adjusted_r_squared=1 - unexplained * (len(y) - 1) / freedom,
        residual_sd=sd,
        p=_overall_p(unexplained, len(names), freedom),
        residuals=residuals,
        ranges={
            name: (float(column.min()), float(column.max()))
            for name, column in zip(names, x.T, strict=True)
        },
        design=design,
    )


def _design(x: Floats, names: list[str]) -> Design:
    means = x.mean(axis=0)
    lengths = np.linalg.norm(x - means, axis=0)
    _, singular, axes = np.linalg.svd((x - means) / lengths, full_matrices=False)
    if singular[0] > MAX_CONDITION * singular[-1]:
        raise CannotAnalyse(
            "collinear",
            f"{' and '.join(names)} move together so closely that their effects cannot be told "
            "apart. Fit on fewer of them.",
        )
    return Design(means, axes.T / singular / lengths[:, np.newaxis], len(x))


def _coefficient(value: float, error: float, freedom: int) -> Coefficient:
    p = 2 * stdtr(freedom, -abs(value) / error) if error else value == 0
    return Coefficient(float(value), float(error), float(p))


def _overall_p(unexplained: float, predictor_count: int, freedom: int) -> float:
    if not unexplained:
        return 0.0
    f_ratio = (1 - unexplained) / unexplained * freedom / predictor_count
    return float(fdtrc(predictor_count, freedom, f_ratio))


def _refuse_unfit(x: Floats, y: Floats, names: list[str], response_name: str) -> None:
    needed = len(names) + 2
    if len(y) < needed:
        raise CannotAnalyse(
            "too_few_points",
            f"A fit on {' and '.join(names)} needs at least {needed} points and has {len(y)}. "
            "Add more tests.",
        )
    for name, column in zip(names, x.T, strict=True):
        _refuse_column(column, name, "constant_predictor")
    _refuse_column(y, response_name, "constant_response")


def _refuse_column(column: Floats, name: str, constant_code: str) -> None:
    if not np.isfinite(column).all():
        raise CannotAnalyse(
            "missing_value", f"{name} is missing at some points. Leave those points out."
        )
    if np.ptp(column) <= RELATIVE_ROUNDING * np.abs(column).max():
        raise CannotAnalyse(
            constant_code,
            f"{name} is {column[0]:g} at every point, so no relation can be fitted. "
            "Add tests from surfaces that differ.",
        )
