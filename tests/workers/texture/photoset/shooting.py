"""A simulated phone over the printed frame. It shares no geometry with the method that it tests.

x runs to the right of the sheet, y down it and z into the ground, in mm.
"""

import io
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image

from workers.texture.frame.sheet import PNG_PX_PER_MM, frame_png

PAPER_WHITE, INK_BLACK = 0.82, 0.04
CROSS = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (0.7, 0.7), (-0.7, -0.7), (0.7, -0.7))


@dataclass(frozen=True)
class Lens:
    """`focal` is in picture widths, and `centre_px` is the offset of the optical axis."""

    width_px: int
    focal: float = 0.78
    k1: float = 0.05
    k2: float = -0.06
    centre_px: tuple = (0, 0)

    @property
    def height_px(self):
        return self.width_px * 3 // 4


@dataclass(frozen=True)
class Shot:
    lens: Lens
    place_mm: np.ndarray
    axes: np.ndarray

    def rays(self, x_px, y_px):
        """Unit directions through pixel positions, whole numbers being pixel centres."""
        lens = self.lens
        x = (x_px - (lens.width_px - 1) / 2 - lens.centre_px[0]) / (lens.focal * lens.width_px)
        y = (y_px - (lens.height_px - 1) / 2 - lens.centre_px[1]) / (lens.focal * lens.width_px)
        squared = x * x + y * y
        bend = 1 - lens.k1 * squared - lens.k2 * squared * squared
        rays = np.stack([x * bend, y * bend, np.ones_like(x)], axis=-1) @ self.axes.astype(x.dtype)
        return rays / np.sqrt(np.einsum("...i,...i", rays, rays))[..., None]

    def pixel_rays(self):
        sides = self.lens.width_px, self.lens.height_px
        return self.rays(*np.meshgrid(*(np.arange(side, dtype=np.float32) for side in sides)))

    def hits(self, rays, height_mm, rounds=3):
        """x and y where rays meet a gently sloping surface `height_mm(x, y)`."""
        x0, y0, z0 = map(float, self.place_mm)
        across, down, height = rays[..., 0] / rays[..., 2], rays[..., 1] / rays[..., 2], 0
        for _ in range(rounds):
            height = height_mm(x0 - across * (z0 + height), y0 - down * (z0 + height))
        return x0 - across * (z0 + height), y0 - down * (z0 + height)


def hand_held(lens, rng, count=5, height_mm=280, step_mm=70, aim=1.0):
    """One from above and the rest around it. With `aim` 0 the phone is never tilted."""
    shots = []
    for way in CROSS[:count]:
        place = np.array([*np.multiply(way, step_mm), -height_mm]) + rng.normal(0, step_mm / 10, 3)
        target = np.append((1 - aim) * place[:2] + aim * rng.normal(0, step_mm / 12, 2), 0)
        forward = (target - place) / np.linalg.norm(target - place)
        roll = rng.normal(0, 0.06)
        right = np.cross([-np.sin(roll), np.cos(roll), 0], forward)
        right /= np.linalg.norm(right)
        shots.append(Shot(lens, place, np.array([right, np.cross(forward, right), forward])))
    return shots


@cache
def printed_sheet():
    """Reflectance as a share of the paper's, and opacity."""
    pixels = np.asarray(Image.open(io.BytesIO(frame_png())), dtype=np.float32) / 255
    black = INK_BLACK / PAPER_WHITE
    return black + (1 - black) * pixels[..., 0], np.ascontiguousarray(pixels[..., 3])


def looked_up(picture, x_mm, y_mm, px_per_mm=PNG_PX_PER_MM, beyond=None):
    """From a picture centred on the window, mirrored past its edges unless `beyond` is given."""
    x_px = (x_mm * px_per_mm + (picture.shape[1] - 1) / 2).astype(np.float32)
    y_px = (y_mm * px_per_mm + (picture.shape[0] - 1) / 2).astype(np.float32)
    border = cv2.BORDER_REFLECT if beyond is None else cv2.BORDER_CONSTANT
    return cv2.remap(picture, x_px, y_px, cv2.INTER_LINEAR, None, border, beyond or 0)


def ink_at(x_mm, y_mm):
    """Averaged over each pixel's footprint."""
    middle = x_mm.shape[0] // 2, x_mm.shape[1] // 2
    footprint_mm = np.hypot(*(np.diff(axis[middle[0]])[middle[1]] for axis in (x_mm, y_mm)))
    ink = cv2.GaussianBlur(printed_sheet()[0], (0, 0), 0.35 * footprint_mm * PNG_PX_PER_MM)
    return looked_up(ink, x_mm, y_mm, beyond=1)


def developed(light, rng, white=0.8, blur_px=0.6, electrons=6000):
    """Lens blur, exposure for the paper, shot and read noise, and the sRGB curve."""
    light = cv2.GaussianBlur(light, (0, 0), blur_px)
    light *= white / np.percentile(light[::8, ::8], 90)
    noise = rng.standard_normal(light.shape, dtype=np.float32)
    light = (light + noise * np.sqrt(light.clip(0) * electrons + 9) / electrons).clip(0, 1)
    curved = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(255 * curved).astype(np.uint8))
