from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from workers.coating.film import BARE, THICK
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.coating.spec import CoatingSettings
from workers.coating.surface import segment
from workers.coating.surface.colour import encoded, linear
from workers.coating.tray import tray_of
from workers.refusals import CannotAnalyse

# Neither this aggregate nor this background was trained on.
SCENE = Scene(7001, "dolomite", "teal", stones=6, stone_px=100, width_px=640, height_px=480)
rendered = cache(render)


def tray(scene, gain=1.0):
    rendering = rendered(scene)
    frames = [encoded(linear(frame) * np.float32(gain)) for frame in rendering.frames]
    return tray_of(frames, mask=rendering.stones > 0)


def coverage_pct(surface):
    return 100 * np.sum(surface.classes > BARE) / np.sum(surface.classes > 0)


def test_eight_lights_give_four_classes_on_an_unseen_aggregate_and_background():
    scene = replace(SCENE, lights=8)
    surface, truth = segment(tray(scene)), rendered(scene)
    assert surface.shows_thickness
    assert np.mean((surface.classes == truth.classes)[truth.classes > 0]) >= 0.9
    assert coverage_pct(surface) == pytest.approx(truth.coverage_pct, abs=3)


@pytest.mark.parametrize("gain", [1, 0.5, 2, (1.25, 1, 0.75)])
def test_one_photo_gives_coverage_whatever_the_exposure_or_cast(gain):
    surface = segment(tray(SCENE, gain))
    assert coverage_pct(surface) == pytest.approx(rendered(SCENE).coverage_pct, abs=3)


def test_one_photo_claims_no_thickness_and_says_why():
    surface = segment(tray(SCENE))
    assert not surface.shows_thickness
    assert "another light" in surface.why_not
    assert set(np.unique(surface.classes)) == {0, BARE, THICK}
    assert surface.warnings == []


def test_small_stones_show_no_thickness_under_any_lights():
    small = replace(SCENE, lights=4, stone_px=36, width_px=300, height_px=240)
    assert "Move the camera closer" in segment(tray(small)).why_not


def test_glare_and_the_mirrored_sheet_on_a_whole_film_are_not_bare():
    coated = replace(SCENE, background="yellow", shares=(0, 0, 0.5, 0.5))
    on_stones = rendered(coated).frames[0][rendered(coated).stones > 0]
    assert np.mean(on_stones.max(axis=1) > 90) > 0.02
    assert coverage_pct(segment(tray(coated))) > 99


def test_bare_stones_read_as_bare():
    assert coverage_pct(segment(tray(SCENE.bare()))) < 3


def test_a_bare_photo_shows_that_the_palest_surface_is_still_film():
    filmed = replace(SCENE, shares=(0, 0.6, 0.2, 0.2))
    reference = tray(filmed.bare(), gain=0.6)
    assert coverage_pct(segment(tray(filmed), reference)) > 97


def test_dark_stone_is_said_to_be_possible_and_is_refused_once_shown():
    basalt = replace(SCENE, aggregate="basalt", background="white")
    assert [each.code for each in segment(tray(basalt)).warnings] == ["dark_aggregate_possible"]
    with pytest.raises(CannotAnalyse, match="cannot be told from bitumen"):
        segment(tray(basalt), tray(basalt.bare()))


def test_thresholds_need_no_training():
    surface = segment(tray(SCENE), settings=CoatingSettings(segmenter="thresholds"))
    is_bare = rendered(SCENE).classes == BARE
    assert (
        np.mean((surface.classes == BARE)[surface.classes > 0] == is_bare[surface.classes > 0])
        > 0.9
    )


def test_xgboost_without_a_model_says_to_train_one():
    with pytest.raises(CannotAnalyse, match="train") as refusal:
        segment(tray(SCENE), settings=CoatingSettings(segmenter="xgboost"))
    assert refusal.value.suggestion == {"segmenter": "auto"}
