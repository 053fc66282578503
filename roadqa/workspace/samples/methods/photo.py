"""Single photos of the frame, at 18 test points. Each is named after its point."""

import datetime
import io
from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import ExifTags, Image

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.methods.road import lonlat_at
from roadqa.workspace.samples.methods.scan import PAIRED, SCANNED
from roadqa.workspace.samples.methods.stones import stones_at
from roadqa.workspace.samples.parts import SampleFile
from workers.texture.frame.layout import PAPERS_MM
from workers.texture.frame.sheet import frame_png
from workers.texture.photo.simulation.camera import photograph
from workers.texture.photo.simulation.fields import PITCH_MM
from workers.texture.photo.simulation.lighting import albedo_of, radiance_of

# Twelve points that no model learns from, which is as many as validating one takes.
UNSCANNED = [spot for spot in scene.SPOTS if spot not in SCANNED]
PHOTOGRAPHED = [spot for number, spot in enumerate(UNSCANNED) if number % 3 < 2]
WHEEL_PATH_M, ACCURACY_M = 2.6, 4.0
Gps = ExifTags.GPS
STARTED_AT, PACE = datetime.time(8, 30), datetime.timedelta(seconds=15)


def files() -> Iterator[SampleFile]:
    for spot in sorted((*PHOTOGRAPHED, *PAIRED), key=lambda spot: spot.station_m):
        details = {"mix": spot.surface.mix, "instrument": "Simulated phone", "purpose": "trial"}
        yield SampleFile(f"sample-photo-{spot.name}.jpg", _jpeg(spot, _exif(spot)), details)


def download() -> bytes:
    """Its name gives no test point, so it has a fix instead."""
    spot = PHOTOGRAPHED[6]
    exif, (lon, lat) = _exif(spot), lonlat_at(spot.station_m, WHEEL_PATH_M)
    exif[ExifTags.IFD.GPSInfo] = {
        Gps.GPSLatitudeRef: "N",
        Gps.GPSLatitude: (lat, 0, 0),
        Gps.GPSLongitudeRef: "E",
        Gps.GPSLongitude: (lon, 0, 0),
        Gps.GPSHPositioningError: ACCURACY_M,
    }
    return _jpeg(spot, exif)


def _jpeg(spot: scene.Spot, exif: Image.Exif) -> bytes:
    sheet, pavement = _sheet(), Image.fromarray(_pavement(spot))
    photo = Image.new("RGB", sheet.size, "grey")
    photo.paste(
        pavement, ((sheet.width - pavement.width) // 2, (sheet.height - pavement.height) // 2)
    )
    photo.paste(sheet, mask=sheet)
    saved = io.BytesIO()
    photo.save(saved, "JPEG", quality=92, exif=exif.tobytes())
    return saved.getvalue()


@cache
def _sheet() -> Image.Image:
    width_px, height_px = (round(side_mm / PITCH_MM) for side_mm in PAPERS_MM["a4"])
    return Image.open(io.BytesIO(frame_png())).resize((width_px, height_px), Image.Resampling.BOX)


def _pavement(spot: scene.Spot) -> np.ndarray:
    surface, heights_mm = stones_at(spot)
    rng = np.random.default_rng([4, int(spot.station_m)])
    return photograph(rng, radiance_of(rng, heights_mm, albedo_of(rng, surface), False), False)


def _exif(spot: scene.Spot) -> Image.Exif:
    taken_at = datetime.datetime.combine(scene.TESTED_ON, STARTED_AT) + PACE * spot.station_m
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription], exif[ExifTags.Base.Model] = scene.NOTE, "Simulated phone"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{taken_at:%Y:%m:%d %H:%M:%S}"}
    return exif
