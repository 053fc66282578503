import time
from concurrent.futures import ThreadPoolExecutor

from roadqa.projects.models import Project
from roadqa.specimens.regression.layer import layer_of
from workers.refusals import Refusal


class SlowStudy:
    project, has_pendulums, fits = Project(pk=1), True, 0

    @property
    def overall(self):
        self.fits += 1
        time.sleep(0.05)
        raise Refusal("too_few_pairs", "There are no pairs.")


def test_maps_that_ask_together_share_one_fit():
    study = SlowStudy()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(layer_of, [study] * 4)) == [None] * 4
    assert study.fits == 1
