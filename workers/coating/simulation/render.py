"""Lights and photographs a tray: Beer–Lambert films with gloss, on an unevenly lit sheet."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.coating.simulation.materials import BACKGROUNDS
from workers.coating.simulation.scene import Scene
from workers.coating.simulation.stones import BORDER, Map, Stones, lay_stones
from workers.coating.surface.colour import encoded
from workers.formats.photos import Pixels, jpeg_of
from workers.images import smooth_noise

# Bitumen reflects this share of light that meets it squarely.
FRESNEL = 0.045
MID_GREY = 0.25


@dataclass(frozen=True)
class Rendering:
    """One frame for each light, with every pixel's true stone and class. Both are 0 off stones."""

    frames: list[Pixels]
    stones: NDArray[np.int32]
    classes: NDArray[np.uint8]

    @property
    def stone_count(self) -> int:
        return int(self.stones.max())

    @property
    def coverage_pct(self) -> float:
        return 100 * np.count_nonzero(self.classes > 1) / np.count_nonzero(self.classes)

    def jpegs(self) -> list[bytes]:
        return [jpeg_of(frame, quality=90) for frame in self.frames]

    def save(self, folder: Path, stem: str = "tray") -> list[Path]:
        paths = [folder / f"{stem}-{number + 1}.jpg" for number in range(len(self.frames))]
        for path, content in zip(paths, self.jpegs(), strict=True):
            path.write_bytes(content)
        return paths


def render(scene: Scene) -> Rendering:
    stones = lay_stones(scene)
    studio = _Studio(scene, stones)
    turns = studio.first_turn + 2 * np.pi * np.arange(scene.lights) / scene.lights
    return Rendering([studio.photograph(turn) for turn in turns], stones.ids, stones.classes)


class _Studio:
    def __init__(self, scene: Scene, stones: Stones) -> None:
        self.scene, self.inside = scene, stones.ids > 0
        self.rng = rng = np.random.default_rng([scene.seed, 2])
        is_cabinet = scene.lights > 1
        self.first_turn = rng.uniform(0, 2 * np.pi)
        self.elevation = np.radians(rng.uniform(*((45, 58) if is_cabinet else (50, 75))))
        self.ambient = rng.uniform(*((0.1, 0.2) if is_cabinet else (0.3, 0.55)))
        # A lamp's size widens its highlight as roughness would.
        self.gloss_width = rng.uniform(0.09, 0.16)
        self.sheet_colour = np.array(BACKGROUNDS[scene.background], np.float32)
        exposure = rng.uniform(0.55, 0.95) * 2**scene.exposure_stops
        self.gain = (exposure * np.exp(rng.normal(0, 0.06, 3))).astype(np.float32)
        self._stray(scene.variety)
        self.light_field = self._light_field()
        self._coat(stones)
        self.sheet = self._sheet()
        self.noise = rng.standard_normal(self.sheet.shape, dtype=np.float32)

    def photograph(self, turn: float) -> Pixels:
        across = np.cos(self.elevation)
        light = np.array([across * np.cos(turn), across * np.sin(turn), np.sin(self.elevation)])
        lit = self.ambient + (1 - self.ambient) * (1 - self._shadow(light))
        image = self.sheet * lit[..., None]
        image[self.inside] = self._shade(light.astype(np.float32))
        image = np.asarray(cv2.GaussianBlur(image * self.light_field, (0, 0), 0.65), np.float32)
        noise = np.roll(self.noise, int(self.rng.integers(1, self.noise.size)))
        image += noise * np.sqrt(6e-5 * image + 3e-7)
        if self.contrast != 1:
            image = MID_GREY * (image.clip(1e-6) / MID_GREY) ** self.contrast
        return encoded(image)

    def _stray(self, variety: float) -> None:
        """Harder light, another sheet, a window's blue sky, and a camera's tone curve."""
        rng = self.rng
        self.elevation -= variety * np.radians(rng.uniform(-5, 18))
        self.ambient *= 1 - variety * rng.uniform(0, 0.6)
        self.gloss_width *= 2 ** (variety * rng.uniform(-0.7, 1.2))
        self.sheet_colour *= np.exp(variety * rng.uniform(-0.6, 0.2, 3)).astype(np.float32)
        self.mirroring = 2 ** (variety * rng.uniform(-1.2, 1.6))
        self.sky_colour = np.exp(variety * rng.uniform(0, 0.4) * np.array([-1, 0, 1], np.float32))
        self.contrast = 1 + variety * rng.uniform(-0.05, 0.35)

    def _coat(self, stones: Stones) -> None:
        """Everything about stone pixels that does not depend on the lamp."""
        surface = stones.height + stones.relief
        slopes = [-np.gradient(surface, axis=axis)[self.inside] for axis in (1, 0)]
        normals = np.stack([*slopes, np.ones_like(slopes[0])], axis=1)
        self.normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        browning = np.float32(self.rng.uniform(0.2, 0.45))
        absorption = np.array([1, 1 + browning, 1 + 2.2 * browning], np.float32)
        through = np.exp(-stones.optical_depth[self.inside][:, None] * absorption)
        own = np.float32(self.rng.uniform(0.004, 0.01))
        self.body = stones.albedo[self.inside] * through + own * (1 - through)
        # Bare stone is matt, unless it is still damp.
        self.gloss = np.where(stones.classes[self.inside] > 1, 1, self.rng.uniform(0.02, 0.2))
        self.gloss = self.gloss.astype(np.float32)
        up = self.normals[:, 2:]
        sky = np.float32(self.ambient) * self.sky_colour
        # A face steeper than 45° mirrors the sheet into the camera.
        sees_sheet = ((0.74 - up) / 0.12).clip(0, 1)
        mirrored = (
            sees_sheet * 0.8 * self.mirroring * self.sheet_colour + (1 - sees_sheet) * 0.6 * sky
        )
        fresnel = FRESNEL + (1 - FRESNEL) * (1 - up) ** 5
        surroundings = sky * (1 + up) / 2 + 0.7 * self.sheet_colour * (1 - up) / 2
        self.unlit = self.body * surroundings + self.gloss[:, None] * fresnel * mirrored

    def _shade(self, light: Map) -> Map:
        strength = np.float32((1 - self.ambient) / light[2])
        facing = (self.normals @ light).clip(0)
        halfway = light + np.array([0, 0, 1], np.float32)
        aligned = self.normals @ (halfway / np.linalg.norm(halfway))
        width = np.float32(self.gloss_width**2)
        # Beckmann's distribution of facets, times π as the matt term leaves that out.
        facets = np.exp((1 - 1 / aligned.clip(0.05) ** 2) / width) / width
        glare = self.gloss * self.mirroring * FRESNEL * facets / 4
        return self.unlit + strength * (self.body * facing[:, None] + glare[:, None])

    def _shadow(self, light: NDArray) -> Map:
        shadow = outline = self.inside.astype(np.uint8)
        for height in np.linspace(0.06, 0.25, 4) * self.scene.stone_px:
            shift = np.c_[np.eye(2), -height * light[:2] / light[2]]
            shadow = np.maximum(shadow, cv2.warpAffine(outline, shift, outline.shape[::-1]))
        softness = 2 * (self.scene.stone_px // 24) + 1
        return 0.85 * cv2.blur(shadow.astype(np.float32), (softness, softness))

    def _light_field(self) -> Map:
        rows, columns = self.inside.shape
        y, x = np.ogrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
        tilt_x, tilt_y = self.rng.normal(0, 0.1, 2)
        field = np.exp(tilt_x * x + tilt_y * y - self.rng.uniform(0.03, 0.2) * (x**2 + y**2))
        return field.astype(np.float32)[..., None] * self.gain

    def _sheet(self) -> Map:
        shape, size = self.inside.shape, self.scene.stone_px
        near_stone = cv2.blur(self.inside.astype(np.float32), (size // 6 + 1,) * 2)
        tone = (1 + 0.012 * smooth_noise(self.rng, shape, 3)) * (1 - 0.35 * near_stone)
        sheet = np.ascontiguousarray(tone[..., None] * self.sheet_colour)
        if self.scene.markers:
            _draw_markers(sheet)
        for _ in range(14 * self.scene.dirt):
            centre = self.rng.integers(shape[::-1]).tolist()
            axes = self.rng.integers(1, 2 + size // 30, 2).tolist()
            cv2.ellipse(sheet, centre, axes, self.rng.uniform(0, 180), 0, 360, (0.02,) * 3, -1)
        return sheet


def _draw_markers(sheet: Map) -> None:
    """Two grey squares and two black ones, in the corners."""
    rows, columns = sheet.shape[:2]
    border = BORDER * min(rows, columns)
    side, gap = int(0.8 * border), int(0.2 * border)
    for top, tone in ((gap, 0.3), (rows - gap - side, 0.012)):
        for left in (gap, columns - gap - side):
            sheet[top : top + side, left : left + side] = tone
