"""Pictures that decode, in shapes and modes that no camera gives."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.workers.readers.reading import read, stored
from workers.methods import spec_named
from workers.refusals import Refusal

SIZES = [(1, 1), (2, 9000), (9000, 1), (7, 7), (2000, 12)]


def noise_png(size, mode, seed):
    pixels = np.random.default_rng(seed).integers(256, size=size[::-1], dtype=np.uint8)
    stream = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(stream, "PNG")
    return stream.getvalue()


@pytest.mark.parametrize(("method", "count"), [("photo", 1), ("coating", 1), ("photoset", 3)])
@pytest.mark.parametrize("mode", ["1", "P", "LA", "I;16", "RGBA"])
def test_they_are_refused(tmp_path, method, count, mode):
    for size in SIZES:
        files = stored(tmp_path, {f"{n}.png": noise_png(size, mode, n) for n in range(count)})
        spec_named(method).recognise(files)
        with pytest.raises(Refusal):
            read(method, files)
