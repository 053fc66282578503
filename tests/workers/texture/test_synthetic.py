import numpy as np
import pytest
from scipy.stats import skew

from workers.texture.mpd import segments_of_lines
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.height_map import HeightMap
from workers.texture.surface.settings import SurfaceSettings
from workers.texture.synthetic import simulated_profile, simulated_surface


@pytest.mark.parametrize("mpd_mm", [0.3, 1.0, 3.0])
@pytest.mark.parametrize("spacing_mm", [0.1, 0.5, 1.0])
def test_a_profile_has_the_depth_asked_for(mpd_mm, spacing_mm):
    heights_mm = simulated_profile(10, spacing_mm, mpd_mm, seed=1)
    segments = segments_of_lines(heights_mm, spacing_mm, continuous=True)
    assert heights_mm.size == round(10_000 / spacing_mm) + 1
    assert segments.valid_share > 0.9
    assert segments.mpd_mm == pytest.approx(mpd_mm, rel=0.05)
    assert skew(heights_mm) < -0.3


def test_a_profile_follows_a_depth_that_changes_along_the_road():
    heights_mm = simulated_profile(60, 0.5, lambda at_m: np.where(at_m < 30, 1.4, 0.5), seed=2)
    depths_mm = segments_of_lines(heights_mm, 0.5).depth_mm
    assert [depths_mm[:300].mean(), depths_mm[300:].mean()] == pytest.approx([1.4, 0.5], rel=0.05)


@pytest.mark.parametrize("mpd_mm", [0.4, 1.2, 3.0])
@pytest.mark.parametrize("spacing_mm", [0.25, 0.5, 1.0])
def test_a_surface_has_the_depth_asked_for(mpd_mm, spacing_mm):
    heights_mm = simulated_surface(70, 100, spacing_mm, mpd_mm, seed=3)
    outcome = analyse_surface(HeightMap(heights_mm, spacing_mm, spacing_mm), SurfaceSettings())
    assert heights_mm.shape == (70 / spacing_mm + 1, 100 / spacing_mm + 1)
    assert outcome.values["mpd_mm"] == pytest.approx(mpd_mm, rel=0.02)
    assert outcome.values["skewness"] < 0


def test_the_seed_fixes_the_texture():
    for make in (
        lambda seed: simulated_profile(0.05, 0.5, 1, seed),
        lambda seed: simulated_surface(20, 30, 0.5, 1, seed),
    ):
        assert np.array_equal(make(1), make(1))
        assert not np.array_equal(make(1), make(2))
