import math
import subprocess
import sys

import pytest

from workers.refusals import CannotAnalyse
from workers.texture.readings import reduction


def test_sand_patch_worked_example():
    assert reduction.sand_patch_mtd_mm(50, [240, 245, 238, 242]) == pytest.approx(1.094, abs=5e-4)


def test_a_cylinder_of_sand_gives_back_its_height():
    assert reduction.sand_patch_mtd_mm(math.pi * 10**2 * 0.08, [200]) == pytest.approx(0.8)


def test_rectangle():
    assert reduction.rectangle_mtd_mm(40, 10, 300, 100) == pytest.approx(1.0)


def test_swings_exactly_three_apart_pass_and_a_settling_swing_does_not_count():
    assert reduction.pendulum_bpn([70, 61.4, 64.4, 62.4, 62.4, 61.4]) == pytest.approx(62.4)


@pytest.mark.parametrize(
    ("celsius", "bpn20"),
    [(0, 54), (10, 57), (12.5, 58), (20, 60), (35, 65), (40, 67)]
    + [(outside, None) for outside in (-0.1, 40.1, None)],
)
def test_temperature_correction(celsius, bpn20):
    assert reduction.bpn_at_20c(60, celsius) == bpn20


@pytest.mark.parametrize(
    ("function", "arguments", "code"),
    [
        (reduction.sand_patch_mtd_mm, (25, []), "not_positive"),
        (reduction.sand_patch_mtd_mm, (0, [200]), "not_positive"),
        (reduction.sand_patch_mtd_mm, (25, [240, 24]), "diameters_disagree"),
        (reduction.sand_patch_mtd_mm, (25, [24, 24]), "impossible_depth"),
        (reduction.sand_patch_mtd_mm, (25, [1e-200]), "impossible_depth"),
        (reduction.sand_patch_mtd_mm, (25, [1e308, 1e308]), "impossible_depth"),
        (reduction.rectangle_mtd_mm, (40, 41, 300, 100), "bad_volume"),
        (reduction.pendulum_bpn, ([60, 60, 60, 60],), "too_few_swings"),
        (reduction.pendulum_bpn, ([60, 60, 60, 60, 64],), "swings_disagree"),
        (reduction.pendulum_bpn, ([600] * 5,), "impossible_bpn"),
    ],
)
def test_readings_that_cannot_be_judged(function, arguments, code):
    with pytest.raises(CannotAnalyse) as caught:
        function(*arguments)
    assert caught.value.code == code


def test_what_the_web_process_imports_is_light():
    code = (
        "import sys, workers.texture.readings.spec, workers.texture.readings.columns;"
        "print(sorted({'numpy', 'polars', 'python_calamine'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
