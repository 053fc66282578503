"""Each photo of a set, read once and judged on its own."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from workers.contract import InputFile
from workers.formats.photos import PhotoFacts, Pixels, read_facts, read_photo
from workers.refusals import CannotRead
from workers.texture.frame.blur import MOST_BLUR_MM, is_blurred
from workers.texture.frame.layout import Points
from workers.texture.frame.markers import Markers, find_markers
from workers.texture.frame.window import shows_whole_window
from workers.texture.photoset import faults
from workers.texture.photoset.faults import LeftOut
from workers.texture.photoset.likeness import Fingerprint, fingerprint_of

LONGEST_PX = 4100
LEAST_PX_PER_MM = 3.0
READERS = 2


@dataclass(frozen=True, eq=False)
class View:
    file: InputFile
    facts: PhotoFacts
    grey: Pixels
    markers: Markers
    fingerprint: Fingerprint

    @property
    def size_px(self) -> Points:
        return np.array(self.grey.shape[::-1], dtype=float)


def read_views(files: Sequence[InputFile]) -> list[View | LeftOut]:
    with ThreadPoolExecutor(READERS) as pool:
        return list(pool.map(_read, files))


def _read(file: InputFile) -> View | LeftOut:
    try:
        facts, grey = read_facts(file), read_photo(file, LONGEST_PX, grey=True)
    except CannotRead as refusal:
        if refusal.code != faults.DAMAGED.code:
            raise
        return LeftOut(file, faults.DAMAGED)
    if not (markers := find_markers(grey)):
        return LeftOut(file, faults.BLURRED if _is_smeared(grey) else faults.NO_FRAME)
    if markers.px_per_mm < LEAST_PX_PER_MM:
        return LeftOut(file, faults.TOO_COARSE)
    if markers.blur_mm > MOST_BLUR_MM:
        return LeftOut(file, faults.BLURRED)
    if not shows_whole_window(grey, markers):
        return LeftOut(file, faults.CUT_OFF)
    if (fingerprint := fingerprint_of(grey, markers)) is None:
        return LeftOut(file, faults.NO_PAVEMENT)
    return View(file, facts, grey, markers, fingerprint)


def _is_smeared(grey: Pixels) -> bool:
    """Heavy blur hides the markers too. A blank picture has nothing to be blurred."""
    return bool(grey[::16, ::16].std() > 10 and is_blurred(grey))
