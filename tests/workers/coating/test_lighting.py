import numpy as np
import pytest

from tests.workers.coating.photos import real
from workers.coating.lighting import fuse


def assert_numpys(fused, stack):
    np.testing.assert_array_equal(fused.maximum, stack.max(axis=0))
    np.testing.assert_array_equal(fused.minimum, stack.min(axis=0))
    lower, upper = np.percentile(stack, (30, 65), axis=0)
    assert np.abs(fused.percentile - lower).max() < 1e-4
    assert np.abs(fused.upper - upper).max() < 0.501
    assert np.abs(fused.deviation - stack.std(axis=0)).max() < 1e-4


@pytest.mark.parametrize("count", [1, 2, 3, 8, 11, 64])
def test_fused_images_are_numpys(count):
    stack = np.random.default_rng(count).integers(0, 256, (count, 23, 17, 3), dtype=np.uint8)
    stack[:, 0, 0] = 255
    before = stack.copy()
    assert_numpys(fuse(list(stack)), before)
    np.testing.assert_array_equal(stack, before)


def test_the_statue_fuses_alike_in_any_order():
    stack = np.stack([real(f"stones/multi-light/statue/image{n:02}.jpg")[::3] for n in range(47)])
    fused, shuffled = fuse(list(stack)), fuse(list(np.random.default_rng(0).permutation(stack)))
    assert_numpys(fused, stack)
    for name in ("maximum", "percentile", "minimum", "deviation"):
        np.testing.assert_array_equal(getattr(fused, name), getattr(shuffled, name))
