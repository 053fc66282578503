"""Quick ray-cast photosets of waves, whose MPD is their amplitude."""

from functools import cache

import cv2
import numpy as np
from PIL import ExifTags, Image

from tests.workers.texture.photoset import shooting
from workers.contract import InputFile

LENS = shooting.Lens(1200, focal=0.95, centre_px=(4, -3))
WAVE_MM = 20
# MPD's one 100 mm segment is centred here, and a crest there leaves it no slope to remove.
CREST_MM = -16
SPECKLE_PX_PER_MM = 5


def waves_mm(x_mm, amplitude_mm):
    return amplitude_mm * np.cos(2 * np.pi / WAVE_MM * (x_mm - CREST_MM))


def curled_mm(x_mm, y_mm):
    return 2 + 1.2 * (x_mm / 93) ** 2 + 0.6 * (x_mm / 93) * (y_mm / 73)


@cache
def speckle(spot):
    noise = np.random.default_rng(spot).standard_normal((600, 800), np.float32)
    grains = [cv2.GaussianBlur(noise, (0, 0), sigma) for sigma in (1.2, 6)]
    return 0.15 * np.exp(sum(0.25 * grain / grain.std() for grain in grains))


def photograph(shot, rng, amplitude_mm=1.0, spot=0, sheet_mm=curled_mm):
    """With no `spot`, the window is blank paper."""
    rays = shot.pixel_rays()
    on_sheet = shot.hits(rays, sheet_mm, rounds=2)
    light = shooting.PAPER_WHITE * shooting.ink_at(*on_sheet)
    if spot is not None:
        on_road = shot.hits(rays, lambda x, y: waves_mm(x, amplitude_mm), rounds=4)
        road = shooting.looked_up(speckle(spot), *on_road, SPECKLE_PX_PER_MM)
        cover = shooting.looked_up(shooting.printed_sheet()[1], *on_sheet, beyond=0)
        light = cover * light + (1 - cover) * road
    return shooting.developed(light, rng, white=rng.uniform(0.5, 0.95), blur_px=0.5)


@cache
def shots(count=5, **holding):
    return shooting.hand_held(LENS, np.random.default_rng(1), count, **holding)


@cache
def photos(count=5, amplitude_mm=1.0, spot=0, **holding):
    rng = np.random.default_rng(2)
    return tuple(photograph(shot, rng, amplitude_mm, spot) for shot in shots(count, **holding))


def saved(folder, images, suffix="jpg", exif=None, first=1):
    files = []
    for number, image in enumerate(images, first):
        path = folder / f"IMG_{number}.{suffix}"
        image.save(path, quality=90, exif=(exif or Image.Exif()).tobytes())
        files.append(InputFile.at(path))
    return files


def exif_of(taken_at=None, focal_35mm=None, position=None, accuracy_m=None, orientation=1):
    """`position` is degrees north and east."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stated = {36867: taken_at, 41989: focal_35mm}
    exif[ExifTags.IFD.Exif] = {tag: value for tag, value in stated.items() if value}
    if position:
        fix = {1: "N", 2: (position[0], 0, 0), 3: "E", 4: (position[1], 0, 0)}
        exif[ExifTags.IFD.GPSInfo] = fix | ({31: accuracy_m} if accuracy_m else {})
    return exif
