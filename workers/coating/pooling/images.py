"""A tray's images with nothing left but its stones: a paper tag can name a client."""

import io
from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from workers.coating.film import THICK
from workers.coating.pictures import map_png
from workers.coating.pooling.packing import CLASSES, LABELS, MASK, PHOTO, STONES, THUMBNAIL
from workers.formats.jpeg_scans import MOST_SCANS, has_too_many_scans
from workers.formats.photos import DAMAGE, jpeg_of
from workers.refusals import CannotRead

# One for everyone, since the colour of its sheet would tell a laboratory's photos apart.
SHEET_RGB = (104, 138, 180)
FRINGE_PX, MARGIN_PX, THUMBNAIL_PX, MOST_PIXELS = 2, 24, 420, 16_000_000


def stripped(files: Mapping[str, bytes], counted: Collection[int] = ()) -> dict[str, bytes]:
    """Drawn anew from the pixels, so no metadata survives. Without `counted`, all stones stay."""
    photo = _pixels(files, PHOTO)
    maps = {
        name: _pixels(files, name, photo) for name in (STONES, CLASSES, LABELS) if name in files
    }
    if not {STONES, CLASSES} <= maps.keys():
        raise _unusable("a mask is missing")
    kept = np.isin(maps[STONES], list(counted)) if counted else maps[STONES] > 0
    kept = _without_fringe(kept)
    if not kept.any() or any(maps[name].max() > THICK for name in maps.keys() - {STONES}):
        raise _unusable("its masks show no stone, or a class that there is not")
    blanked = _framed(np.where(kept[..., None], photo, np.array(SHEET_RGB, "u1")), kept, SHEET_RGB)
    thumbnail = Image.fromarray(blanked)
    thumbnail.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))
    made = {PHOTO: jpeg_of(blanked, 95), THUMBNAIL: jpeg_of(np.asarray(thumbnail), 80)}
    for name, codes in (maps | {MASK: kept * 255}).items():
        made[name] = map_png(_framed((codes * kept).astype("u2" if name == STONES else "u1"), kept))
    return made


def _without_fringe(kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A stone's outermost pixels have the sheet's colour in them."""
    image = Image.fromarray(kept.astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.MinFilter(2 * FRINGE_PX + 1))) > 0


def _framed(image: NDArray, kept: NDArray[np.bool_], fill: object = 0) -> NDArray:
    """Cut to the stones, since a frame's size tells which camera took it."""
    rows, columns = (np.flatnonzero(kept.any(axis=axis)) for axis in (1, 0))
    cut = image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    height, width = (side + 2 * MARGIN_PX for side in cut.shape[:2])
    framed = np.full((height, width, *image.shape[2:]), fill, image.dtype)
    framed[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX] = cut
    return framed


def _pixels(files: Mapping[str, bytes], name: str, photo: NDArray | None = None) -> NDArray:
    if has_too_many_scans(files.get(name, b"")):
        raise _unusable(f"{name} has over {MOST_SCANS} scans")
    try:
        with Image.open(io.BytesIO(files.get(name, b"")), formats=["JPEG", "PNG"]) as image:
            if image.width * image.height > MOST_PIXELS:
                raise _unusable(f"{name} has over {MOST_PIXELS // 10**6} megapixels")
            if photo is None:
                return np.asarray(image.convert("RGB"))
            size = (photo.shape[1], photo.shape[0])
            # Strokes may have been painted at another size.
            if len(image.getbands()) > 1 or (name != LABELS and image.size != size):
                raise _unusable(f"{name} is not a grey image of the photo's size")
            return np.asarray(image.resize(size, Image.Resampling.NEAREST), np.uint16)
    except (*DAMAGE, Image.DecompressionBombError) as error:
        raise _unusable(f"{name} is missing or damaged") from error


def _unusable(cause: str) -> CannotRead:
    return CannotRead("bad_images", f"Its images cannot be used: {cause}. Leave the images out.")
