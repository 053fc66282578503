"""Real and drawn trays for the tests of finding stones."""

from functools import cache

import cv2
import numpy as np
from PIL import Image

from tests.outside_data import outside
from workers.coating.frames import WORKING_PX
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.contract import InputFile
from workers.formats.photos import read_photo


@cache
def real(name):
    return read_photo(InputFile.at(outside(name)), WORKING_PX)


@cache
def rendered(**scene):
    return render(
        Scene(**{"stones": 6, "stone_px": 80, "width_px": 560, "height_px": 420, **scene})
    )


def saved(folder, frames, stem="light"):
    paths = [folder / f"{stem}{number}.png" for number in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        Image.fromarray(frame).save(path, compress_level=1)
    return [InputFile.at(path) for path in paths]


def exposed(photo, stops):
    levels = (np.arange(256) / 255 + 0.055) * 2 ** (stops / 2.4) - 0.055
    return cv2.LUT(photo, np.rint(255 * levels).clip(0, 255).astype(np.uint8))


def laid_on(sheet, rendering):
    """The rendered stones on another sheet, under light that falls off to one side."""
    photo = np.where(rendering.stones[..., None] > 0, rendering.frames[0], sheet)
    light = np.linspace(1, 0.75, photo.shape[1])[:, None]
    noise = np.random.default_rng(0).normal(0, 1.5, photo.shape)
    return (photo * light + noise).clip(0, 255).astype(np.uint8)


def plain(rgb, shape=(420, 560)):
    return np.full((*shape, 3), rgb, np.uint8)


def whole_count(tray):
    return int(tray.stone_ids.max()) - len(tray.cut_ids)
