"""Single photos of the frame, at every third test point. Each is named after its point."""

import datetime
import io
from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import ExifTags, Image

from roadqa.workspace.samples import scene
from roadqa.workspace.samples.parts import SampleFile
from workers.texture.frame.layout import PAPERS_MM, WINDOW_MM
from workers.texture.frame.sheet import frame_png
from workers.texture.photo.simulation.camera import photograph
from workers.texture.photo.simulation.fields import PITCH_MM
from workers.texture.photo.simulation.lighting import albedo_of, radiance_of
from workers.texture.photo.simulation.surface import MIXES, lay_surface
from workers.texture.synthetic import mean_profile_depth_mm

PHOTOGRAPHED = scene.SPOTS[2::3]
# The pavement reaches this far under the paper.
OVERLAP_MM = 2
STARTED_AT, PACE = datetime.time(8, 30), datetime.timedelta(seconds=15)


def files() -> Iterator[SampleFile]:
    for spot in PHOTOGRAPHED:
        details = {"mix": spot.surface.mix, "instrument": "Simulated phone", "purpose": "trial"}
        yield SampleFile(f"sample-photo-{spot.name}.jpg", _jpeg(spot), details)


def download() -> bytes:
    return _jpeg(PHOTOGRAPHED[5])


def _jpeg(spot: scene.Spot) -> bytes:
    sheet, pavement = _sheet(), Image.fromarray(_pavement(spot))
    photo = Image.new("RGB", sheet.size, "grey")
    photo.paste(
        pavement, ((sheet.width - pavement.width) // 2, (sheet.height - pavement.height) // 2)
    )
    photo.paste(sheet, mask=sheet)
    saved = io.BytesIO()
    photo.save(saved, "JPEG", quality=92, exif=_exif(spot).tobytes())
    return saved.getvalue()


@cache
def _sheet() -> Image.Image:
    width_px, height_px = (round(side_mm / PITCH_MM) for side_mm in PAPERS_MM["a4"])
    return Image.open(io.BytesIO(frame_png())).resize((width_px, height_px), Image.Resampling.BOX)


def _pavement(spot: scene.Spot) -> np.ndarray:
    rng = np.random.default_rng([3, int(spot.station_m)])
    columns, rows = (round((side_mm + 2 * OVERLAP_MM) / PITCH_MM) for side_mm in WINDOW_MM)
    surface = lay_surface(
        rng, (rows, columns), MIXES[spot.surface.kind], spot.surface.nominal_size_mm
    )
    heights_mm = surface.heights_mm
    heights_mm = heights_mm * (spot.mpd_mm / mean_profile_depth_mm(heights_mm[::8], PITCH_MM))
    return photograph(rng, radiance_of(rng, heights_mm, albedo_of(rng, surface), False), False)


def _exif(spot: scene.Spot) -> Image.Exif:
    taken_at = datetime.datetime.combine(scene.TESTED_ON, STARTED_AT) + PACE * spot.station_m
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription], exif[ExifTags.Base.Model] = scene.NOTE, "Simulated phone"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{taken_at:%Y:%m:%d %H:%M:%S}"}
    return exif
