import numpy as np
import pytest

from workers.refusals import CannotAnalyse
from workers.statistics.agreement import agreement, calibrate


def test_agreement_by_hand():
    # The differences are 1, 0, 2: mean 1, standard deviation 1.
    found = agreement([2, 2, 5], [1, 2, 3])
    assert (found.n, found.bias) == (3, 1)
    assert found.rmse == pytest.approx((5 / 3) ** 0.5)
    assert found.r == pytest.approx(3 / 12**0.5)
    assert found.limits == pytest.approx((-0.96, 2.96))


@pytest.mark.parametrize(("x", "y"), [([1], [2]), ([1, 2], [2, 5]), ([1, 1, 1], [1, 2, 3])])
def test_no_correlation_is_claimed_that_the_pairs_cannot_give(x, y):
    assert agreement(x, y).r is None


def test_left_out_errors_are_the_press_residuals():
    rng = np.random.default_rng(0)
    x = rng.uniform(0.4, 2, 15)
    y = 0.1 + 1.2 * x + rng.normal(0, 0.1, 15)
    slope, intercept = np.polyfit(x, y, 1)
    leverage = 1 / 15 + (x - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    press = (intercept + slope * x - y) / (1 - leverage)
    found = calibrate(x, y, range(15))
    assert (found.intercept, found.slope) == pytest.approx((intercept, slope))
    assert found.left_out_rmse == pytest.approx(np.sqrt(np.mean(press**2)))
    assert found.left_out_bias == pytest.approx(press.mean())
    assert found.guessing_rmse == pytest.approx(15 / 14 * y.std())


def test_repeats_at_a_point_neither_vouch_for_each_other_nor_weigh_more():
    x, y, points = [1, 2, 3, 4, 5], [1.3, 1.8, 3.4, 3.7, 5.6], list("abcde")
    once, repeated = (
        calibrate(x, y, points),
        calibrate(x + [5] * 9, y + [5.6] * 9, points + ["e"] * 9),
    )
    assert vars(repeated) == pytest.approx(vars(once))


@pytest.mark.parametrize(
    ("x", "points", "code"),
    [([1, 2, 3, 4], "aabc", "too_few_points"), ([1, 1, 1, 2], "abcd", "no_spread")],
)
def test_a_line_that_cannot_be_judged_is_refused(x, points, code):
    with pytest.raises(CannotAnalyse) as refused:
        calibrate(x, [1, 2, 3, 4], points)
    assert refused.value.code == code
