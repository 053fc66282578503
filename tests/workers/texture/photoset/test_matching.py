import cv2
import numpy as np

from tests.outside_data import outside
from workers.texture.photoset.matching import best_levels, grain_of, log_light

DISPARITIES = 80
# The share of pixels, right of column 80, on which SGBM was found to be over 1 px out.
KNOWN_SGBM_SHARE = 0.043


def disparities(left, right, count):
    left, right = (grain_of(log_light(grey)) for grey in (left, right))
    return best_levels(lambda level: [left, np.roll(right, level, axis=1)], count)


def test_a_step_is_found_whatever_the_exposure():
    left = np.random.default_rng(0).uniform(20, 200, (60, 120))
    right = 0.5 * np.vstack([np.roll(left[:30], -3, axis=1), np.roll(left[30:], -9, axis=1)])
    found = disparities(left, right, 14)
    assert np.abs(found[:26, 14:] - 3).max() < 0.5
    assert np.abs(found[34:, 14:] - 9).max() < 0.5


def test_real_stones_are_matched_as_well_as_by_sgbm():
    left, right, truth = (
        cv2.imread(str(outside(f"stereo/rocks/{name}.png")), cv2.IMREAD_GRAYSCALE)
        for name in ("view1", "view5", "disp1")
    )
    judged = (truth > 0) & (np.arange(truth.shape[1]) >= DISPARITIES)

    def wrong_share(found):
        return (np.abs(found - truth / 3) > 1)[judged].mean()

    sgbm = cv2.StereoSGBM.create(0, DISPARITIES, 5, P1=8 * 25, P2=32 * 25)
    peer = wrong_share(sgbm.compute(left, right) / 16)
    ours = wrong_share(disparities(left, right, DISPARITIES))
    print(f"Over 1 px out: {ours:.2%}, and SGBM {peer:.2%}")
    assert ours <= min(peer, KNOWN_SGBM_SHARE)
