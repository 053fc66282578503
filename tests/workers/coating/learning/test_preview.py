import numpy as np
import pytest

from workers.coating.film import BARE, INSUFFICIENT, THIN
from workers.coating.learning.preview import preview
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.coating.surface import segment
from workers.coating.tray import tray_of
from workers.refusals import CannotRead

TRUTH = render(Scene(7002, stones=6, stone_px=80, width_px=520, height_px=400))
TRAY = tray_of(TRUTH.frames, mask=TRUTH.stones > 0)
STRIPES = (np.arange(400) % 30 < 4)[:, None]


def test_strokes_of_one_class_on_some_stones_teach_the_others():
    is_brown, is_painted_on = TRUTH.classes == INSUFFICIENT, TRUTH.stones <= 3
    strokes = np.uint8(BARE) * (is_brown & is_painted_on & STRIPES)
    before, after = segment(TRAY), preview(TRAY, strokes.repeat(2, axis=0).repeat(2, axis=1))
    assert np.mean(before.classes[is_brown & ~is_painted_on] == BARE) < 0.3
    assert np.mean(after.classes[is_brown & ~is_painted_on] == BARE) > 0.6
    assert np.mean(after.classes[TRUTH.classes > THIN] == BARE) < 0.03
    assert not after.shows_thickness


def test_painting_every_class_gives_thickness():
    surface = preview(TRAY, TRUTH.classes * STRIPES)
    assert surface.shows_thickness
    assert np.mean((surface.classes == TRUTH.classes)[TRUTH.stones > 0]) > 0.75


def test_strokes_off_the_stones_change_nothing():
    assert np.array_equal(
        preview(TRAY, np.uint8(TRAY.stone_ids == 0)).classes, segment(TRAY).classes
    )


@pytest.mark.parametrize(
    ("strokes", "cause"), [(np.ones((520, 400), np.uint8), "shape"), (np.full((400, 520), 9), "9")]
)
def test_strokes_that_cannot_be_meant_are_refused(strokes, cause):
    with pytest.raises(CannotRead, match=cause):
        preview(TRAY, strokes)
