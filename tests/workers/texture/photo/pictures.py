"""Simulated specimens, and the ways in which their photos reach the method."""

import io
from functools import cache

import cv2
import numpy as np
from PIL import Image

from workers.contract import InputFile
from workers.texture.frame.layout import WINDOW_MM
from workers.texture.frame.sheet import PNG_PX_PER_MM, frame_png
from workers.texture.photo.simulation.specimens import simulated_specimen


@cache
def specimen(seed=3, mix="sma", stone_mm=10):
    """The size of the frame's window."""
    return simulated_specimen(seed, *WINDOW_MM, mix=mix, stone_mm=stone_mm)


def framed(photo, px_per_mm=4):
    """The printed sheet, laid over a photo of its window."""
    sheet = Image.open(io.BytesIO(frame_png())).convert("RGBA")
    sheet = sheet.resize([side * px_per_mm // PNG_PX_PER_MM for side in sheet.size], Image.BOX)
    road = Image.fromarray(photo).resize([round(side * px_per_mm) for side in WINDOW_MM])
    ground = Image.new("RGBA", sheet.size, "grey")
    ground.paste(road, ((sheet.width - road.width) // 2, (sheet.height - road.height) // 2))
    return np.asarray(Image.alpha_composite(ground, sheet).convert("RGB"))


def exposed(photo, stops):
    """In linear light, by the sRGB curve."""
    tones = np.arange(256) / 255
    light = np.where(tones < 0.04045, tones / 12.92, ((tones + 0.055) / 1.055) ** 2.4)
    light = np.minimum(light * 2.0**stops, 1)
    tones = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * tones).astype(np.uint8)[photo]


def blurred(photo, sigma_px):
    return cv2.GaussianBlur(photo, (0, 0), sigma_px)


def saved(folder, photo, name="spot.jpg"):
    Image.fromarray(photo).save(folder / name, quality=95)
    return InputFile.at(folder / name)
