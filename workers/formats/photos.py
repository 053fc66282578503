"""Photos as phones save them: JPEG, PNG and HEIC, turned upright, with what their EXIF says."""

import io
import math
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from mmap import ACCESS_READ, mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from workers.contract import InputFile
from workers.formats.jpeg_scans import MOST_SCANS, MOST_SEGMENTS, has_too_many_scans
from workers.refusals import CannotRead

register_heif_opener()

# Rows by columns if grey, and by red, green and blue if in colour.
Pixels = NDArray[np.uint8]

FORMATS = ("JPEG", "PNG", "HEIF")
MOST_PIXELS = 120_000_000
LONGEST_SIDE_PX = 30_000
MOST_BYTES = 200_000_000
QUARTER_TURNS = (5, 6, 7, 8)
TURN_OF_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
HEIF_BRANDS = (b"heic", b"heix", b"heif", b"hevc", b"mif1", b"msf1")
DAMAGE = (OSError, ValueError, LookupError, SyntaxError, EOFError, RuntimeError, struct.error)
Tag, Gps = ExifTags.Base, ExifTags.GPS
# Pillow would warn of the 108 megapixels that some phones take.
Image.MAX_IMAGE_PIXELS = MOST_PIXELS


@dataclass(frozen=True)
class PhotoFacts:
    """The size is that of the upright photo. `taken_at` has a zone only if the camera gave one."""

    width_px: int
    height_px: int
    taken_at: datetime | None = None
    latitude: float | None = None
    longitude: float | None = None
    accuracy_m: float | None = None
    camera: str | None = None
    focal_mm: float | None = None
    focal_35mm: float | None = None

    def when_and_where(self) -> dict[str, Any]:
        """As plain JSON, without what is unknown."""
        known = {
            "date": self.taken_at and self.taken_at.date().isoformat(),
            "taken_at": self.taken_at and self.taken_at.isoformat(),
            "latitude": self.latitude,
            "longitude": self.longitude,
            "accuracy_m": self.accuracy_m,
        }
        return {name: value for name, value in known.items() if value is not None}


def is_photo(file: InputFile) -> bool:
    """By its first bytes, so a damaged photo still counts."""
    head = file.head(12)
    is_heif = head[4:8] == b"ftyp" and head[8:] in HEIF_BRANDS
    return is_heif or head.startswith((b"\xff\xd8\xff", b"\x89PNG"))


def read_photo(file: InputFile, longest_px: int | None = None, grey: bool = False) -> Pixels:
    """Upright. A photo longer than `longest_px` is reduced to it, which is quicker for a JPEG."""
    with _opened(file) as image:
        return np.asarray(_decoded(image, longest_px, "L" if grey else "RGB"))


def thumbnail_jpeg(file: InputFile, longest_px: int = 480) -> bytes:
    """Carries no EXIF, so it gives no position away."""
    return jpeg_of(read_photo(file, longest_px), quality=80)


def jpeg_of(pixels: Pixels, quality: int = 90) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG", quality=quality)
    return stream.getvalue()


def upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` writes the EXIF back, which fails on a tag of the wrong type."""
    turn = TURN_OF_ORIENTATION.get(image.getexif().get(Tag.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def read_facts(file: InputFile) -> PhotoFacts:
    """Decodes no pixels."""
    with _opened(file) as image:
        main, taken, gps = _exif(image)
        turned = main.get(Tag.Orientation) in QUARTER_TURNS
        width_px, height_px = image.size[::-1] if turned else image.size
    return PhotoFacts(
        width_px,
        height_px,
        _taken_at(taken),
        *_position(gps),
        accuracy_m=_positive(gps.get(Gps.GPSHPositioningError)),
        camera=_camera(main),
        focal_mm=_positive(taken.get(Tag.FocalLength)),
        focal_35mm=_positive(taken.get(Tag.FocalLengthIn35mmFilm)),
    )


@contextmanager
def _opened(file: InputFile) -> Iterator[Image.Image]:
    if file.path.stat().st_size > MOST_BYTES:
        raise _too_large(file)
    try:
        _refuse_many_scans(file)
        with Image.open(file.path, formats=FORMATS) as image:
            if image.width * image.height > MOST_PIXELS or max(image.size) > LONGEST_SIDE_PX:
                raise _too_large(file)
            yield image
    except Image.DecompressionBombError as error:
        raise _too_large(file) from error
    except UnidentifiedImageError as error:
        raise (_damaged(file) if is_photo(file) else _not_a_photo(file)) from error
    except DAMAGE as error:
        raise _damaged(file) from error


def _refuse_many_scans(file: InputFile) -> None:
    if not is_photo(file):
        return
    with file.path.open("rb") as stream, mmap(stream.fileno(), 0, access=ACCESS_READ) as content:
        if has_too_many_scans(content):
            raise CannotRead(
                "too_many_scans",
                f"{file.name} is a JPEG of over {MOST_SCANS} scans or {MOST_SEGMENTS:,} parts, "
                "which no camera writes. Send the photo as the camera saved it.",
            )


def _decoded(image: Image.Image, longest_px: int | None, mode: str) -> Image.Image:
    shrink = min(1.0, (longest_px or math.inf) / max(image.size))
    size = max(1, round(image.width * shrink)), max(1, round(image.height * shrink))
    drafted = image.draft(mode, size)
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey instead of scaling it.
        image = image.point(lambda level: level / 257)
    if image.mode != mode:
        image = image.convert(mode)
    if image.size != size:
        image = image.resize(size, Image.Resampling.HAMMING, box=drafted[1] if drafted else None)
    # pillow-heif has already turned a HEIC, and has reset its orientation tag to match.
    return upright(image)


def _exif(image: Image.Image) -> tuple[Mapping[int, Any], Mapping[int, Any], Mapping[int, Any]]:
    """Damaged EXIF counts as none. `getexif` would decode a PNG to look for it."""
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif") or b"")
        return dict(exif), exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
    except DAMAGE:
        return {}, {}, {}


def _taken_at(taken: Mapping[int, Any]) -> datetime | None:
    clock = _text(taken.get(Tag.DateTimeOriginal)).replace(":", "-", 2)
    for spelling in (clock + _text(taken.get(Tag.OffsetTimeOriginal)), clock):
        try:
            return datetime.fromisoformat(spelling)
        except ValueError:
            continue
    return None


def _position(gps: Mapping[int, Any]) -> tuple[float | None, float | None]:
    """A phone with no fix, or one that hides it, writes zeros."""
    latitude = _degrees(gps.get(Gps.GPSLatitude), gps.get(Gps.GPSLatitudeRef))
    longitude = _degrees(gps.get(Gps.GPSLongitude), gps.get(Gps.GPSLongitudeRef))
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return latitude, longitude
    return None, None


def _degrees(parts: Any, side: Any) -> float:
    sign = {"N": 1, "E": 1, "S": -1, "W": -1}.get(_text(side).upper(), math.nan)
    try:
        return sign * sum(float(part) / 60**place for place, part in enumerate(parts))
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan


def _camera(main: Mapping[int, Any]) -> str | None:
    make, model = _text(main.get(Tag.Make)), _text(main.get(Tag.Model))
    return (model if model.lower().startswith(make.lower()) else f"{make} {model}".strip()) or None


def _positive(value: Any) -> float | None:
    try:
        return float(value) if 0 < float(value) < math.inf else None
    except (TypeError, ValueError, ZeroDivisionError):
        return None


def _text(value: Any) -> str:
    return value.replace("\0", "").strip() if isinstance(value, str) else ""


def _not_a_photo(file: InputFile) -> CannotRead:
    return CannotRead(
        "not_a_photo",
        f"{file.name} is not a JPEG, PNG or HEIC photo. Send the photo as the camera saved it.",
    )


def _damaged(file: InputFile) -> CannotRead:
    return CannotRead(
        "damaged_photo",
        f"{file.name} is damaged or was cut short. Copy it from the phone again and resend it.",
    )


def _too_large(file: InputFile) -> CannotRead:
    return CannotRead(
        "photo_too_large",
        f"{file.name} is over {MOST_PIXELS // 10**6} megapixels, {LONGEST_SIDE_PX:,} pixels long "
        f"or {MOST_BYTES // 10**6} MB. Use the camera's ordinary setting: 12 megapixels is ample.",
    )
