"""Which of some dropped photos show trays, and which of those show one tray under other lights."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from workers.coating.spec import SPEC
from workers.contract import InputFile
from workers.formats.photos import read_facts, read_photo
from workers.texture.photo.recognition import LIKELY

SMALL_PX = 160
# Between these blurs lie the stones' outlines, and neither noise nor the fall of the light.
FINE_PX, COARSE_PX = 1.0, 4.0
SAME_TRAY = 0.6


def sort_trays(files: Sequence[InputFile], are_trays: bool) -> list[list[int]]:
    """Positions in `files`, one list for each tray. A photo of anything else is in none."""
    alike = defaultdict(list)
    for number, file in enumerate(files):
        facts = read_facts(file)
        alike[facts.width_px, facts.height_px].append(number)
    groups = [group for numbers in alike.values() for group in _by_layout(files, numbers)]
    # One light alone may leave a tray too dark to know.
    return sorted(it for it in groups if are_trays or any(_is_tray(files[n]) for n in it))


def _is_tray(file: InputFile) -> bool:
    look = SPEC.recognise([file])
    return look is not None and look.confidence > LIKELY


def _by_layout(files: Sequence[InputFile], numbers: list[int]) -> list[list[int]]:
    """Opposite lights need not look alike, since the lights between them link the two."""
    if len(numbers) == 1:
        return [numbers]
    layouts = np.array([layout_of(files[number]) for number in numbers])
    count, trays = connected_components(layouts @ layouts.T > SAME_TRAY, directed=False)
    return [np.array(numbers)[trays == tray].tolist() for tray in range(count)]


def layout_of(file: InputFile) -> NDArray[np.float32]:
    """Of unit length, so that the product of two is their correlation."""
    levels = np.log(read_photo(file, SMALL_PX, grey=True).astype(np.float32) + 8)
    detail = ndimage.gaussian_filter(levels, FINE_PX) - ndimage.gaussian_filter(levels, COARSE_PX)
    return detail.ravel() / (np.linalg.norm(detail) + 1e-6)
