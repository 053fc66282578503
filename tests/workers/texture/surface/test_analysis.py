import json
import math
from collections import Counter

import numpy as np
import pytest

from tests.outside_data import outside
from tests.workers.texture.surfaces import (
    MEAN_ABS,
    mesh,
    picked,
    tilt,
    wave,
    wave_values,
    with_faults,
)
from workers.refusals import CannotAnalyse
from workers.texture.mpd import segments_of_lines
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.bilateral import noise_mm_of, remove_noise
from workers.texture.surface.height_map import HeightMap
from workers.texture.surface.settings import SurfaceSettings
from workers.texture.synthetic import simulated_surface

SPACINGS = [(0.5, 0.5), (0.1, 0.1), (0.25, 1.0), (0.0356, 1.04)]


def analysed(z, spacing_mm=0.5, row_spacing_mm=None, **settings):
    surface = HeightMap(z, spacing_mm, row_spacing_mm or spacing_mm)
    return analyse_surface(surface, SurfaceSettings(**settings))


def codes(outcome):
    return {notice.code for notice in outcome.warnings}


@pytest.mark.parametrize("spacings", SPACINGS)
def test_a_tilted_sinusoid_has_its_closed_form_values(spacings):
    x, y = mesh(*spacings)
    outcome = analysed(wave(x) + tilt(x, y), *spacings)
    assert picked(outcome, wave_values()) == pytest.approx(wave_values(), abs=0.008)
    assert outcome.notes["mtd_mm"] == "0.2 mm + 0.8·MPD (ASTM E1845)"


@pytest.mark.parametrize("spacings", SPACINGS)
def test_holes_and_spikes_change_nothing(spacings):
    x, y = mesh(*spacings)
    z = with_faults(wave(x) + tilt(x, y), holes=0.04, spikes=0.005)
    z[20] = np.nan
    untouched = z.copy()
    outcome = analysed(z, *spacings)
    assert picked(outcome, wave_values()) == pytest.approx(wave_values(), abs=0.01)
    assert np.array_equal(z, untouched, equal_nan=True)


@pytest.mark.parametrize("spacings", SPACINGS)
def test_noise_moves_only_the_value_that_rests_on_one_point(spacings):
    x, y = mesh(*spacings)
    z = with_faults(wave(x) + tilt(x, y), holes=0.03, spikes=0.003, noise_mm=0.03)
    outcome, expected = analysed(z, *spacings), wave_values()
    assert outcome.values["mtd_volume_mm"] == pytest.approx(expected.pop("mtd_volume_mm"), abs=0.09)
    assert picked(outcome, expected) == pytest.approx(expected, abs=0.015)


def test_a_patch_of_false_readings_is_removed():
    x, _ = mesh()
    z = wave(x)
    z[30:36, 48:54] += 25
    assert picked(analysed(z), wave_values()) == pytest.approx(wave_values(), abs=0.008)


def test_an_egg_crate():
    x, y = mesh(0.25)
    expected = {
        "mpd_mm": 2 * MEAN_ABS,
        "mtd_volume_mm": 1.2,
        "sa_mm": 2 * MEAN_ABS**2,
        "sq_mm": 1,
        "skewness": 0,
        "kurtosis": 9 / 4,
    }
    outcome = analysed(wave(x, 2) * wave(y, 1) + tilt(x, y), 0.25)
    assert picked(outcome, expected) == pytest.approx(expected, abs=0.006)


def test_square_grooves_keep_their_edges():
    x, y = mesh(0.1)
    depth_mm, share = 1.2, 0.2
    spread = math.sqrt(share * (1 - share))
    expected = {
        "mtd_volume_mm": depth_mm * share,
        "sa_mm": 2 * depth_mm * spread**2,
        "sq_mm": depth_mm * spread,
        "skewness": (2 * share - 1) / spread,
        "kurtosis": 1 / spread**2 - 3,
    }
    z = -depth_mm * (np.abs(x % 20 - 10) < 2) + tilt(x, y)
    assert picked(analysed(z, 0.1, epsilon_mm=0), expected) == pytest.approx(expected, abs=0.001)


def test_hemispheres_on_a_plane():
    x, y = mesh(0.1)
    radius, pitch = 3, 10
    z = np.sqrt(np.maximum(radius**2 - (x % pitch - 5) ** 2 - (y % pitch - 5) ** 2, 0))
    mean, mean_square = 2 / 3 * math.pi * radius**3 / pitch**2, math.pi * radius**4 / 2 / pitch**2
    expected = {"mtd_volume_mm": radius - mean - 0.8, "sq_mm": math.sqrt(mean_square - mean**2)}
    outcome = analysed(z, 0.1, spike_factor=6)
    assert picked(outcome, expected) == pytest.approx(expected, abs=0.003)


def test_f8_of_grooves_is_the_entropy_of_their_two_or_three_sums():
    x, y = mesh()
    along_columns = analysed(-1.0 * (np.abs(x % 20 - 10) < 2))
    assert along_columns.values["f8"] == pytest.approx(-0.2 * math.log(0.2) - 0.8 * math.log(0.8))
    # Of 119 pairs down a column, 3 × 7 lie in a groove and 3 × 2 straddle a wall.
    shares = np.array([21, 6, 92]) / 119
    across_columns = analysed(-1.0 * (np.abs(y % 20 - 10) < 2))
    assert across_columns.values["f8"] == pytest.approx(-(shares * np.log(shares)).sum())


def test_f8_matches_a_count_of_pairs_whatever_the_spacing():
    def surface(x, y):
        return wave(x, 1, 25) * wave(y, 1, 15) + wave(y, 0.5, 30) + wave(x, 0.3, 10)

    z = surface(*mesh())
    levels = np.minimum((z - z.min()) / np.ptp(z) * 256, 255).astype(int)
    shares = np.array(list(Counter((levels[1:] + levels[:-1]).flat).values())) / levels[1:].size
    expected = -(shares * np.log(shares)).sum()
    assert analysed(z).values["f8"] == pytest.approx(expected, abs=0.002)
    assert analysed(surface(*mesh(0.1)), 0.1).values["f8"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("spacings", SPACINGS)
def test_the_filter_removes_noise_and_leaves_fine_texture(spacings):
    x, y = mesh(*spacings)
    true = wave(x, 0.5, 5) * wave(y, 1, 12) + (x > 50)
    z = with_faults(true, noise_mm=0.05).astype(np.float32)
    assert noise_mm_of(z) == pytest.approx(0.05, rel=0.1)
    remove_noise(HeightMap(z, *spacings), noise_mm_of(z))
    assert np.std(z - true) < 0.8 * 0.05
    assert np.polyfit((true - (x > 50)).ravel(), (z - (x > 50)).ravel(), 1)[0] > 0.99
    step = np.searchsorted(x[0], 50)
    assert np.mean((z - true)[:, step] - (z - true)[:, step - 1]) == pytest.approx(0, abs=0.04)


def test_cleaning_keeps_the_depth_of_real_pavement():
    """A real laser trace, cut into lines so far apart that only its own texture is in play."""
    distance, heights = np.loadtxt(
        outside("profiles/continuous_20m.csv"), delimiter=",", skiprows=1
    ).T
    spacing_mm = round(1000 * np.median(np.diff(distance)), 6)
    length = round(100 / spacing_mm) + 1
    lines = heights[: heights.size // length * length].reshape(-1, length)
    lines = lines - lines.mean(axis=1, keepdims=True)
    expected = segments_of_lines(lines, spacing_mm).mpd_mm
    assert analysed(lines, spacing_mm, 3).values["mpd_mm"] == pytest.approx(expected, abs=0.005)


def test_mpd_runs_along_the_finer_axis():
    x, y = mesh(0.25, 1.0, width_mm=100)
    z = wave(x, 1) + wave(y, 2)
    assert analysed(z, 0.25, 1.0).values["mpd_mm"] == pytest.approx(1, abs=0.006)
    assert analysed(z.T, 1.0, 0.25).values["mpd_mm"] == pytest.approx(1, abs=0.006)


def test_with_equal_spacings_mpd_crosses_the_grooves_unless_told_otherwise():
    x, y = mesh(width_mm=100)
    z = wave(x, 0.5) + wave(y, 1.5)
    assert analysed(z).values["mpd_mm"] == pytest.approx(1.5, abs=0.008)
    assert analysed(z.T).values["mpd_mm"] == pytest.approx(1.5, abs=0.008)
    assert analysed(z, mpd_along="x").values["mpd_mm"] == pytest.approx(0.5, abs=0.005)
    assert "directional_texture" in codes(analysed(z))


def test_the_corners_around_a_core_are_not_holes():
    x, y = mesh(length_mm=150, width_mm=150)
    z = np.where(np.hypot(x - 75, y - 75) < 75, wave(x - 0.25, 1.5, 10) + tilt(x, y), np.nan)
    outcome = analysed(z)
    assert picked(outcome, wave_values()) == pytest.approx(wave_values(), abs=0.03)
    assert "holes_filled" not in codes(outcome)
    assert json.loads(outcome.artefacts["surface.json"]())["z_mm"][0][0] is None


def test_a_short_smooth_patch_says_why_values_are_absent():
    x, _ = mesh(length_mm=60)
    outcome = analysed(wave(x, 0.5))
    assert outcome.values.keys() == {"f8", "sa_mm", "sq_mm", "skewness", "kurtosis"}
    assert codes(outcome) == {"too_short_for_mpd", "no_volume_depth"}


def test_steep_grooves_are_refused_with_the_spike_factor_that_reads_them():
    x, _ = mesh()
    z = -2.0 * (np.abs(x % 10 - 5) < 2)
    with pytest.raises(CannotAnalyse) as refusal:
        analysed(z)
    assert analysed(z, **refusal.value.suggestion).values["sa_mm"] == pytest.approx(0.96)


@pytest.mark.parametrize(
    ("make", "spacing_mm", "code"),
    [
        (lambda x, y: tilt(x, y), 0.5, "flat_surface"),
        (lambda x, y: x * np.nan, 0.5, "no_heights"),
        (lambda x, y: with_faults(wave(x), holes=0.4), 0.5, "too_many_dropouts"),
        (lambda x, y: with_faults(wave(x), holes=0.15), 0.5, "too_many_dropouts"),
        (lambda x, y: with_faults(wave(x), spikes=0.08), 0.5, "too_many_spikes"),
        (lambda x, y: wave(x), 2, "too_coarse"),
        (lambda x, y: wave(x), 0.01, "too_small"),
        (lambda x, y: wave(x)[:2], 0.5, "too_small"),
        (lambda x, y: wave(x) + x, 0.5, "too_steep"),
        (lambda x, y: 1000 * wave(x), 0.5, "too_rough"),
    ],
)
def test_refusals(make, spacing_mm, code):
    with pytest.raises(CannotAnalyse) as refusal:
        analysed(make(*mesh()), spacing_mm)
    assert refusal.value.code == code


def test_artefacts():
    outcome = analysed(simulated_surface(50, 120, 0.25, 1.0, seed=1), 0.25)
    view = json.loads(outcome.artefacts["surface.json"]())
    assert np.shape(view["z_mm"]) == (len(view["y_mm"]), len(view["x_mm"])) == (201, 220)
    assert view["x_mm"][-1] == pytest.approx(120, abs=0.3)
    assert np.std(view["z_mm"]) == pytest.approx(outcome.values["sq_mm"], rel=0.03)
    assert sum(view["histogram"]["share_pct"]) == pytest.approx(100, abs=0.05)
    assert outcome.artefacts["surface.png"]().startswith(b"\x89PNG")
