"""The photos draped over the heights, so that each pixel has a height of its own."""

import io

import cv2
import numpy as np

from workers.formats.photos import Pixels, jpeg_of, read_photo
from workers.texture.photoset.matching import BLACK_LEVEL
from workers.texture.photoset.plates import plate_of
from workers.texture.photoset.reconstruction import Reconstruction
from workers.texture.photoset.views import LONGEST_PX
from workers.texture.surface.height_map import HeightMap
from workers.texture.surface.plane import remove_plane


def orthophoto_jpeg(found: Reconstruction) -> bytes:
    """At twice the resolution of the heights, over the same area and the same way up."""
    finer_mm = cv2.resize(found.relief.heights_mm, None, fx=2, fy=2)
    return jpeg_of(_draped(found, finer_mm))


def pair_npz(found: Reconstruction, surface: HeightMap) -> bytes:
    """What a network learns from. The heights are measured from their own mean plane."""
    level = surface.with_heights(surface.heights_mm.copy())
    matched = found.relief.matched()
    remove_plane(level, matched)
    stream = io.BytesIO()
    np.savez_compressed(
        stream,
        photo=_draped(found, found.relief.heights_mm),
        heights_mm=level.heights_mm,
        matched=matched,
        spacing_mm=surface.spacing_mm,
    )
    return stream.getvalue()


def _draped(found: Reconstruction, heights_mm: np.ndarray) -> Pixels:
    """From the photo taken most nearly from above, since a blend would not look like a photo."""
    view, camera = min(
        zip(found.views, found.rig.cameras, strict=True), key=lambda shot: np.hypot(*shot[1].lean)
    )
    light = plate_of(read_photo(view.file, LONGEST_PX), camera).on_surface(heights_mm)
    return np.rint(np.exp(light) - BLACK_LEVEL).clip(0, 255).astype(np.uint8)
