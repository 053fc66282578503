import numpy as np
import pytest

from tests.workers.texture.photoset import sets
from workers.texture.frame.layout import MARKER_CORNERS_MM
from workers.texture.photoset.cameras import fit_cameras
from workers.texture.photoset.views import read_views


def test_the_fit_finds_the_lens_the_places_and_the_curl(tmp_path):
    rig = fit_cameras(read_views(sets.saved(tmp_path, sets.photos())))
    corners_mm = MARKER_CORNERS_MM.reshape(-1, 2)
    paper_mm = sets.curled_mm(*corners_mm.T)
    assert np.exp(rig.cameras[0].lens[0]) == pytest.approx(sets.LENS.focal, rel=0.005)
    assert rig.cameras[0].lens[1] == pytest.approx(sets.LENS.k1, abs=0.02)
    assert rig.curl_mm == pytest.approx(np.ptp(paper_mm), abs=0.1)
    for camera, shot in zip(rig.cameras, sets.shots(), strict=True):
        from_paper_mm = shot.place_mm + np.array([0, 0, paper_mm.mean()])
        assert camera.place_mm == pytest.approx(from_paper_mm, abs=1.5)
