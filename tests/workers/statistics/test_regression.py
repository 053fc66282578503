import csv
import math

import numpy as np
import pytest
from scipy import stats

from tests.outside_data import outside
from workers.refusals import Refusal
from workers.statistics.regression import fit


def test_meets_every_certified_norris_statistic_to_nine_digits():
    y, x = np.loadtxt(outside("interlab/nist/Norris.csv"), delimiter=",", skiprows=1).T
    with outside("interlab/nist/answers.csv").open() as answers:
        rows = [row for row in csv.DictReader(answers) if row["dataset"] == "Norris"]
    line = fit({"x": x}, y)
    assert {
        "intercept": line.intercept.value,
        "slope": line.slopes["x"].value,
        "intercept_sd": line.intercept.standard_error,
        "slope_sd": line.slopes["x"].standard_error,
        "residual_sd": line.residual_sd,
        "r_squared": line.r_squared,
    } == pytest.approx({row["statistic"]: float(row["certified"]) for row in rows}, 1e-10, 0)


def test_one_predictor_matches_the_textbook_formulas():
    x, y = np.array([1.0, 2, 3, 4, 5]), np.array([2.0, 4, 5, 4, 5])
    line = fit({"x": x}, y)
    assert line.residuals == pytest.approx([-0.8, 0.6, 1.0, -0.6, -0.2])
    assert (line.r_squared, line.adjusted_r_squared) == pytest.approx((0.6, 1 - 0.4 * 4 / 3))
    assert line.p == pytest.approx(stats.linregress(x, y).pvalue)
    assert line.slopes["x"].p == pytest.approx(line.p)
    at = line.predict({"x": [3, 5]})
    spread = 3.182446 * math.sqrt(0.8)
    assert at.value == pytest.approx([4.0, 5.2])
    assert at.confidence_high - at.value == pytest.approx(spread * np.sqrt([0.2, 0.6]))
    assert at.value - at.prediction_low == pytest.approx(spread * np.sqrt([1.2, 1.6]))


def test_two_predictors_match_the_normal_equations():
    rng = np.random.default_rng(1)
    mtd = rng.uniform(0.5, 2, 30)
    f8 = 4 + 0.3 * mtd + rng.normal(0, 0.1, 30)
    bpn = 30 + 3 * mtd + 5 * f8 + rng.normal(0, 2, 30)
    design = np.column_stack([np.ones(30), mtd, f8])
    inverse = np.linalg.inv(design.T @ design)
    expected = inverse @ design.T @ bpn
    variance = np.sum((bpn - design @ expected) ** 2) / 27
    plane = fit({"mtd": mtd, "f8": f8}, bpn)
    found = [plane.intercept, *plane.slopes.values()]
    assert [c.value for c in found] == pytest.approx(expected)
    assert [c.standard_error**2 for c in found] == pytest.approx(variance * np.diag(inverse))
    f_ratio = np.sum((design @ expected - bpn.mean()) ** 2) / 2 / variance
    assert plane.p == pytest.approx(stats.f.sf(f_ratio, 2, 27))
    at, point = plane.predict({"f8": 4.4, "mtd": 1.0}, level=0.9), np.array([1, 1.0, 4.4])
    half_width = stats.t.ppf(0.95, 27) * math.sqrt(variance * point @ inverse @ point)
    assert at.confidence_low == pytest.approx(point @ expected - half_width)


def test_inside_needs_every_predictor_in_its_fitted_range():
    plane = fit({"a": [1, 2, 3, 4, 5], "b": [2, 1, 4, 3, 9]}, [1, 3, 2, 5, 4])
    assert plane.ranges == {"a": (1, 5), "b": (1, 9)}
    assert plane.inside({"a": [1, 5, 6, 3], "b": [9, 1, 2, 0]}).tolist() == [1, 1, 0, 0]


def test_an_exact_line_is_significant():
    line = fit({"x": [-1, 0, 1, 0]}, [-2, 0, 2, 0])
    assert (line.r_squared, line.p, line.slopes["x"].p) == pytest.approx((1, 0, 0))


@pytest.mark.parametrize(
    ("predictors", "response", "code"),
    [
        ({"x": []}, [], "too_few_points"),
        ({"x": [1, 2]}, [1, 3], "too_few_points"),
        ({"x": [0.1, 0.1, 0.1]}, [1, 2, 3], "constant_predictor"),
        ({"x": [1, 2, 3]}, [0, 0, 0], "constant_response"),
        ({"x": [1, 2, math.nan]}, [1, 2, 4], "missing_value"),
        ({"mpd": [1, 2, 3, 4], "mtd": [1.0, 1.8, 2.6, 3.4]}, [1, 2, 4, 3], "collinear"),
    ],
)
def test_refuses_what_cannot_be_fitted(predictors, response, code):
    with pytest.raises(Refusal) as refusal:
        fit(predictors, response)
    assert refusal.value.code == code
