import numpy as np
import pytest

from workers.coating.corrections.acts import Adopt, Brush, Exclude, Grade, Merge, Outline, Split
from workers.coating.corrections.replay import replay

LEFT, RIGHT, OTHER = (0.1, 0.5), (0.4, 0.5), (0.8, 0.5)
ACROSS = Split(points=[(0.25, 0.1), (0.25, 0.9)])


def corrected(*acts, numbers=(1, 2), **options):
    """Two thickly coated slabs, 80 by 40 and 40 by 40 pixels."""
    stones = np.zeros((100, 200), np.uint16)
    stones[30:70, 10:90], stones[30:70, 140:180] = numbers
    return replay(stones, np.where(stones, 4, 0).astype(np.uint8), acts, **options)


def areas(tray):
    return np.bincount(tray.stone_ids.ravel())[1:].tolist()


def test_a_split_loses_no_pixel_and_a_merge_undoes_it():
    left, other, right = areas(corrected(ACROSS))
    assert (left + right, other) == (3200, 1600)
    assert left == pytest.approx(1600, abs=40)
    assert areas(corrected(ACROSS, Merge(points=[LEFT, RIGHT]))) == [3200, 1600]


@pytest.mark.parametrize("points", [[(0.25, 0.1), (0.25, 0.5)], [(0.04, 0.36), (0.08, 0.28)]])
def test_a_line_that_stops_short_or_clips_a_corner_parts_nothing(points):
    tray = corrected(Split(points=points))
    assert (tray.applied, areas(tray)) == ([False], [3200, 1600])


def test_a_missed_stone_is_added_once_and_takes_nothing_from_its_neighbour():
    missed = Outline(film=1, points=[(0.425, 0.3), (0.6, 0.3), (0.6, 0.69), (0.425, 0.69)])
    tray = corrected(missed, missed)
    assert tray.applied == [True, False]
    assert areas(tray) == pytest.approx([3200, 1600, 31 * 40], abs=31)
    assert set(tray.classes[tray.stone_ids == 3]) == {1}
    assert not tray.strokes.any(), "a rough outline is no label to learn from"


def test_corrections_follow_the_stone_when_it_is_renumbered():
    acts = (Exclude(kind="exclude", point=LEFT), Grade(point=OTHER, grade=3, reason="Dull"))
    tray = corrected(*acts, numbers=(7, 4))
    assert (tray.left_out, list(tray.grades)) == ({7}, [4])


def test_the_pieces_of_an_excluded_stone_stay_out_and_lose_its_grade():
    tray = corrected(
        Exclude(kind="exclude", point=LEFT), Grade(point=LEFT, grade=3, reason="x"), ACROSS
    )
    assert (tray.left_out, tray.grades) == ({1, 3}, {})


def test_the_brush_is_round_and_keeps_to_the_stones():
    dab = corrected(Brush(film=1, radius=0.05, points=[OTHER]))
    assert (dab.classes == 1).sum() == pytest.approx(np.pi * 10.5**2, rel=0.05)
    sweep = corrected(Brush(film=0, radius=0.01, points=[(0, 0.5), (1, 0.5)]))
    assert areas(sweep) == [3200 - 5 * 80, 1600 - 5 * 40]
    assert not sweep.strokes.any()


def test_a_preview_never_paints_over_a_stroke():
    acts = (Brush(film=1, radius=0.05, points=[OTHER]), Adopt(classes="new", over="old"))
    tray = corrected(*acts, preview=lambda act: np.full((100, 200), 3, np.uint8))
    assert [tray.classes[50, x] for x in (20, 100, 160)] == [3, 0, 1]
    assert corrected(*acts).applied == [True, False]
