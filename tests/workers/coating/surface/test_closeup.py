import colorsys

import numpy as np
import pytest

from workers.coating.lighting import fuse
from workers.coating.surface.closeup import closeup_of
from workers.coating.surface.features import PAPER_FEATURE_COUNT, paper_features


def squares(side, corners=((5, 5), (400, 20), (30, 500))):
    ids = np.zeros((900, 900), np.uint16)
    for number, (top, left) in enumerate(corners, 1):
        ids[top : top + side, left : left + side] = number
    return ids


def test_small_stones_are_packed_and_put_back_pixel_for_pixel():
    ids = squares(40)
    classes = np.random.default_rng(0).integers(1, 5, ids.shape, np.uint8) * (ids > 0)
    closeup = closeup_of(ids, is_loose=False)
    assert closeup.inside.sum() == 3 * 40**2
    assert closeup.inside.size < ids.size / 50
    assert np.array_equal(closeup.spread(closeup.gather(classes, is_labels=True)), classes)


def test_the_median_filter_takes_specks_off_large_stones_and_leaves_their_corners():
    ids = squares(350)
    closeup = closeup_of(ids, is_loose=False, full_size=True)
    classes = 3 * (ids > 0).astype(np.uint8)
    specked = classes.copy()
    specked[100:104, 100:104] = 1
    assert np.array_equal(closeup.spread(closeup.gather(specked, is_labels=True)), classes)


def test_every_pixel_of_a_reduced_stone_gets_a_class():
    ids = squares(350)
    ids[880, 880] = 1
    closeup = closeup_of(ids, is_loose=False)
    assert closeup.scale < 0.3
    assert np.array_equal(closeup.spread(closeup.inside.astype(np.uint8)) > 0, ids > 0)


def test_table_2_is_what_numpy_gives_about_a_pixel():
    frames = np.random.default_rng(1).integers(0, 256, (8, 41, 41, 3), np.uint8)
    closeup = closeup_of(np.ones((41, 41), np.uint16), is_loose=False, full_size=True)
    row = paper_features(fuse(list(frames)), closeup, closeup.inside)[20 * 41 + 20].reshape(-1, 3)
    average, least = np.percentile(frames, 30, axis=0).round(), frames.min(axis=0)

    def about(image, size):
        return image[20 - size // 2 : 21 + size // 2, 20 - size // 2 : 21 + size // 2].reshape(
            -1, 3
        )

    hue, saturation, value = colorsys.rgb_to_hsv(*average[20, 20])
    expected = {
        0: average[20, 20],
        1: (180 * hue, 255 * saturation, value),
        2: about(average, 15).mean(axis=0),
        4: about(average, 21).mean(axis=0),
        6: np.median(about(average, 15), axis=0),
        8: np.median(about(average, 21), axis=0),
        10: least[20, 20],
        12: about(least, 15).mean(axis=0),
        14: np.median(about(least, 15), axis=0),
        16: 2 * frames.std(axis=0)[20, 20],
        20: 2 * about(frames.std(axis=0), 21).mean(axis=0),
        22: about(average, 15).std(axis=0),
        23: about(average, 21).std(axis=0),
        24: about(average, 11).max(axis=0),
    }
    assert row.size == PAPER_FEATURE_COUNT
    for place, values in expected.items():
        assert row[place] == pytest.approx(values, abs=1.01), place
