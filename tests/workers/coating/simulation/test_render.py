from dataclasses import replace

import numpy as np
import pytest

from workers.coating.simulation import materials
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import (
    Scene,
    gravel_scene,
    sheet_scene,
    training_scene,
    varied_scene,
)
from workers.coating.surface.colour import encoded, linear

SMALL = Scene(stones=4, stone_px=70, width_px=400, height_px=300)


def test_a_scene_gives_its_stones_lights_and_the_same_pixels_again():
    scene = replace(SMALL, lights=3)
    first, second = render(scene), render(scene)
    assert (first.stone_count, len(first.frames)) == (4, 3)
    assert np.array_equal(first.stones > 0, first.classes > 0)
    assert np.array_equal(first.frames, second.frames)


def test_a_thicker_film_is_darker():
    rendering = render(SMALL)
    levels = [np.median(rendering.frames[0][rendering.classes == film]) for film in (1, 2, 3, 4)]
    assert levels == sorted(set(levels), reverse=True)


def test_the_bare_scene_has_no_film():
    assert render(SMALL.bare()).coverage_pct == 0


def test_a_stop_halves_the_light():
    plain, darker = (render(replace(SMALL, exposure_stops=stops)).frames[0] for stops in (0, -1))
    assert linear(darker).mean() / linear(plain).mean() == pytest.approx(0.5, abs=0.01)


def test_srgb_has_its_published_mid_grey_and_survives_a_round_trip():
    levels = np.arange(256, dtype=np.uint8)[None]
    assert linear(levels)[0, 188] == pytest.approx(0.5029, abs=1e-4)
    assert np.array_equal(encoded(linear(levels)), levels)


def test_nothing_that_is_scored_on_is_trained_on():
    learnt = [
        make(seed) for make in (training_scene, gravel_scene, sheet_scene) for seed in range(24)
    ]
    scored = [varied_scene(seed, for_scoring=True) for seed in range(16)]
    assert {scene.aggregate for scene in scored} == set(materials.SCORING_AGGREGATES)
    for name in ("aggregate", "background", "seed"):
        assert {getattr(s, name) for s in learnt}.isdisjoint(getattr(s, name) for s in scored)
