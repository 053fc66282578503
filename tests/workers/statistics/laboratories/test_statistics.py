import math

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from workers.statistics.laboratories import critical
from workers.statistics.laboratories.cells import cells_of
from workers.statistics.laboratories.homogeneity import Homogeneity
from workers.statistics.laboratories.kappa import weighted_kappa
from workers.statistics.laboratories.precision import precision_of
from workers.statistics.laboratories.proficiency import Result, proficiency_of
from workers.statistics.laboratories.youden import youden_of


def scored(values, **fixed):
    return proficiency_of([Result(str(at), value) for at, value in enumerate(values)], **fixed)


@pytest.mark.parametrize(
    ("found", "tabled"),
    [
        (lambda alpha: critical.cochran(8, 3, alpha), (0.516, 0.615)),
        (lambda alpha: critical.grubbs(8, alpha), (2.126, 2.274)),
        (lambda alpha: critical.double_grubbs(8, alpha), (0.1101, 0.0563)),
        (lambda alpha: critical.double_grubbs(20, alpha), (0.4391, 0.3585)),
    ],
)
def test_critical_values_are_those_of_iso_5725(found, tabled):
    assert (found(0.05), found(0.01)) == pytest.approx(tabled, abs=0.002)


def test_a_negative_variance_between_laboratories_is_zero():
    found = precision_of(cells_of({"A": [1, 3], "B": [3, 1]}))
    assert (found.s_L, found.s_R) == (0, pytest.approx(math.sqrt(2)))


def test_mostly_tied_results_flag_only_the_far_one():
    found = scored([80, 80, 80, 80, 80, 75, 85, 70, 40])
    assert [score.signal for score in found.scores] == [*["satisfactory"] * 8, "action"]
    assert found.notices[0].code == "tied_results"


@pytest.mark.parametrize(("odd", "signal"), [(85, "satisfactory"), (40, "action")])
def test_among_equal_results_one_reading_step_is_no_fault(odd, signal):
    found = scored([80] * 11 + [odd])
    assert (found.assigned, found.scores[0].z, found.scores[-1].signal) == (80, 0, signal)


def test_identical_results_all_score_zero():
    found = scored([0.1] * 9)
    assert (found.assigned, found.sd, {score.z for score in found.scores}) == (0.1, 0, {0})


def test_an_excluded_result_is_scored_but_moves_nothing():
    results = [Result("A", 9), Result("B", 10), Result("C", 11), Result("D", 90, is_excluded=True)]
    found = proficiency_of(results, sd=2)
    assert (found.assigned, found.scores[-1].z) == (10, 40)


def test_signals_change_at_two_and_three():
    found = scored([10.2, 10.21, 10.29, 10.3], assigned=10, sd=0.1)
    assert [each.signal for each in found.scores] == [
        "satisfactory",
        "warning",
        "warning",
        "action",
    ]


def test_the_widened_limit_of_homogeneity_has_the_tabled_factors():
    check = Homogeneity(items=10, replicates=2, mean=0, s_x=0, s_w=1, s_s=0)
    assert check.widened_limit(10) ** 2 == pytest.approx(1.88 * 9 + 1.01, abs=0.01)


def test_kappa_is_scikit_learn_s():
    random = np.random.default_rng(0)
    first = random.choice([4, 5, 7, 10], 60)
    second = np.clip(first + random.choice([-3, 0, 0, 1], 60), 4, 10)
    expected = cohen_kappa_score(first, second, labels=range(4, 11), weights="quadratic")
    assert weighted_kappa(first / 2, second / 2) == pytest.approx(expected)
    assert weighted_kappa([4, 4], [4, 4]) is None


def test_paired_samples_part_bias_from_scatter():
    random = np.random.default_rng(1)
    values = random.normal(0, 4, (20_000, 1)) + random.normal([50, 60], 3, (20_000, 2))
    found = youden_of({str(at): tuple(pair) for at, pair in enumerate(values)})
    assert (*found.medians, found.s_r, found.s_R) == pytest.approx((50, 60, 3, 5), rel=0.03)
