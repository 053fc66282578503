import math
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from workers.contract import InputFile
from workers.methods import spec_named
from workers.refusals import Refusal
from workers.statistics.lots.averaging import averaging_edges, share_out
from workers.statistics.lots.comparison import Sample, compare
from workers.statistics.lots.pwl import percent_beyond, percent_within
from workers.statistics.lots.rounding import rounded


@pytest.mark.parametrize("q", [-0.9, 0.0, 0.4, 1.1])
def test_the_beta_formula_in_its_closed_forms(q):
    """It is the arcsine law for 3 values, uniform for 4, and a cubic for 6."""
    x = {n: 0.5 - q * math.sqrt(n) / (2 * (n - 1)) for n in (3, 4, 6)}
    assert percent_beyond(q, 3) == pytest.approx(200 / math.pi * math.asin(math.sqrt(x[3])))
    assert percent_beyond(q, 4) == pytest.approx(100 * x[4])
    assert percent_beyond(q, 6) == pytest.approx(100 * (3 * x[6] ** 2 - 2 * x[6] ** 3))


def test_on_average_it_is_the_true_share_of_a_normal_population():
    lots = np.random.default_rng(0).normal(size=(4000, 5))
    mean_pct = np.mean([percent_within(lot, -1.0, 1.5) for lot in lots])
    assert mean_pct == pytest.approx(100 * (stats.norm.cdf(1.5) - stats.norm.cdf(-1)), abs=0.8)


@pytest.mark.parametrize("rule", [("half_up", ROUND_HALF_UP), ("half_even", ROUND_HALF_EVEN)])
def test_rounding_is_that_of_decimal_arithmetic(rule):
    written = [Decimal(number) / 1000 for number in range(-3000, 3000)]
    expected = [float(each.quantize(Decimal("0.01"), rule[1])) for each in written]
    assert rounded(np.array(written, float), 2, rule[0]).tolist() == expected


@pytest.mark.parametrize("scale", [1.0, 9.0])
def test_f_and_t_agree_with_scipy(scale):
    rng = np.random.default_rng(3)
    one, other = rng.normal(0.5, scale, 12), rng.normal(0, 1, 6)
    found = compare(Sample.of(one), Sample.of(other))
    law, ratio = stats.f(11, 5), one.var(ddof=1) / other.var(ddof=1)
    assert found.f_p == pytest.approx(2 * min(law.cdf(ratio), law.sf(ratio)))
    expected = stats.ttest_ind(one, other, equal_var=not found.variances_differ)
    assert (found.t, found.t_p) == pytest.approx((expected.statistic, expected.pvalue))
    assert found.variances_differ or scale == 1


def test_samples_with_no_spread_or_one_value():
    ones, twos = Sample.of(np.full(3, 1.1)), Sample.of(np.full(4, 2.0))
    assert compare(ones, twos).means_differ
    assert not compare(ones, ones).means_differ
    assert compare(ones, Sample.of(np.ones(1))) is None


def test_each_millimetre_goes_to_the_first_row_over_it():
    rng = np.random.default_rng(1)
    track, starts = rng.integers(0, 3, 40), rng.integers(0, 90, 40)
    ends = starts + rng.integers(1, 14, 40)
    owner = np.full((3, 103), -1)
    for row in reversed(range(40)):
        owner[track[row], starts[row] : ends[row]] = row
    edges = averaging_edges(103, 10)
    for low, high in pairwise(edges):
        owner[(owner[:, low:high] >= 0).mean(axis=1) < 0.5, low:high] = -1
    found = np.full_like(owner, -1)
    for row, _, low, high in zip(*share_out(track, starts, ends, edges), strict=True):
        found[track[row], low:high] = row
    assert edges[-2:].tolist() == [90, 103]
    assert (found == owner).all()


@pytest.fixture
def analyse(tmp_path):
    def run(text, **settings):
        (tmp_path / "lot.csv").write_text(text)
        return spec_named("lot").run([InputFile.at(tmp_path / "lot.csv")], settings)

    return run


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n2.5\n3.5\n4.5\n",
        "MTD\n1,5\n2,5\n3,5\n4,5\n",
        "value\n1.5\n2.5\n\n3.5\n4.5\n",
        "Lot 7\n\nSublot;Chainage;Voids (%)\n1;10;1,5\n2;20;2,5\n3;30;3,5\n4;40;4,5\n5;50;\n",
        "1,1.5\n2,2.5\n3,3.5\n4,4.5\n",
        "Core,Density\nA,1.5\nB,2.5\nC,3.5\nD,4.5\nMean,3\n",
        "Core,Density\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n",
    ],
)
def test_a_table_however_it_is_laid_out(analyse, text):
    beyond = 50 - 100 / math.sqrt(5 / 3) / 3
    values = analyse(text, lower=2).values
    assert (values["n"], values["mean"]) == (4, 3)
    assert values["pwl_pct"] == pytest.approx(100 - beyond)
    assert analyse(text, lower=2, upper=4).values["pwl_pct"] == pytest.approx(100 - 2 * beyond)


def test_too_few_values_and_no_spread(analyse):
    for text in ("1.2\n", "1.2\n1.4\n"):
        outcome = analyse(text, lower=1)
        assert "pwl_pct" not in outcome.values
        assert [each.code for each in outcome.warnings] == ["too_few"]
    assert analyse("0.1\n0.1\n0.1\n", lower=0.1, upper=0.1).values["pwl_pct"] == 100
    assert analyse("0.1\n0.1\n0.1\n", lower=0.11).values["pwl_pct"] == 0


@pytest.mark.parametrize(
    ("text", "given", "code"),
    [
        ("1\n2\n3\n", {}, "bad_setting"),
        ("1\n2\n3\n", {"lower": 2, "upper": 1}, "bad_setting"),
        ("value\n1\n2\nabc\n3\n", {"lower": 1}, "not_a_number"),
        ("1,5\n2,5\n3,5\n", {"lower": 1}, "ambiguous_commas"),
        ("Sublot,Density\n1,\n2,\n3,\n", {"lower": 1}, "which_column"),
        ("MTD,BPN\n1.1,50\n1.2,55\n", {"lower": 1}, "which_column"),
    ],
)
def test_refusals(analyse, text, given, code):
    with pytest.raises(Refusal) as caught:
        analyse(text, **given)
    assert caught.value.code == code
