"""What the compact segmenters see: the stones in linear light, relative to bare stone and sheet.

Ratios of linear light do not change with exposure, and ratios within a channel not with a cast.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from workers.coating.lighting import Pixels
from workers.coating.surface.closeup import Closeup, closeup_of
from workers.coating.surface.colour import Light, linear
from workers.coating.tray import Tray

CUE_COUNT = 15
# Where bare stone is looked for among the brightness of a tray's stones, and of a bare reference.
TRAY_PERCENTILES, REFERENCE_PERCENTILES = (95, 99.3), (70, 97)
# Bare stone is taken to be at least this share as bright as the sheet, unless a reference shows it.
LEAST_STONE = 0.12
# A sheet darker than this, in linear light, is no measure of the exposure.
BLACK_SHEET = 0.02
# As a share of bare stone. Differences below it are a camera's noise and tone curve.
TOE = 0.03


@dataclass(frozen=True)
class View:
    """Images are those of the close-up, by channel, row and column."""

    tray: Tray
    reference: "View | None" = None
    is_reference: bool = False

    @cached_property
    def closeup(self) -> Closeup:
        return closeup_of(self.tray.stone_ids, self.tray.is_loose and not self.is_reference)

    @cached_property
    def full_closeup(self) -> Closeup:
        return closeup_of(self.tray.stone_ids, self.tray.is_loose, full_size=True)

    def closeup_for(self, form: str) -> Closeup:
        return self.full_closeup if form == "paper" else self.closeup

    @property
    def has_lights(self) -> bool:
        return self.tray.fused.frame_count > 1

    @cached_property
    def sheet(self) -> Light:
        levels = np.rint(self.tray.background_rgb).clip(1, 255).astype(np.uint8)
        return linear(levels).ravel()

    @cached_property
    def lit(self) -> Light:
        return self.light_of(self.tray.fused.upper)

    @cached_property
    def matt(self) -> Light:
        return self.light_of(self.tray.fused.photo) if self.has_lights else self.lit

    @cached_property
    def palest(self) -> Light:
        """The colour of the brightest surfaces that are too broad to be glints."""
        width = 2 * int(self.closeup.stone_px / 45) + 3
        broad = cv2.erode(self.lit.mean(axis=0), np.ones((width, width), np.uint8))[::2, ::2]
        on_stone = self.closeup.inside[::2, ::2]
        band = REFERENCE_PERCENTILES if self.is_reference else TRAY_PERCENTILES
        low, high = np.percentile(broad[on_stone], band, method="nearest")
        chosen = on_stone & (broad >= low) & (broad <= high)
        return np.median(self.lit[:, ::2, ::2][:, chosen], axis=1) + np.float32(1e-4)

    @cached_property
    def stone(self) -> Light:
        """The colour of well-lit bare stone."""
        if self.reference:
            return self.reference.palest * _exposure_ratio(self.sheet, self.reference.sheet)
        colour = np.maximum(self.palest, 0.15 * self.palest.max())
        lift = LEAST_STONE * self.sheet.max() - colour.mean()
        return colour if self.is_reference else colour + max(lift, np.float32(0))

    @property
    def paleness(self) -> float:
        """How bright the aggregate is beside the sheet."""
        seen = self.reference or self
        return float(seen.palest.mean() / seen.sheet.max())

    @cached_property
    def cues(self) -> Light:
        stone, fused = self.stone[:, None, None], self.tray.fused
        cues = np.zeros((CUE_COUNT, *self.closeup.inside.shape), np.float32)
        cues[0:3] = _compressed(self.lit / stone)
        cues[3:6] = _compressed(self.matt / stone) if self.has_lights else cues[0:3]
        brightness = self.lit.mean(axis=0)
        if self.has_lights:
            level = _compressed(brightness / stone.mean())
            for index, image in ((6, fused.minimum), (7, fused.maximum)):
                cues[index] = _compressed(self.light_of(image).mean(axis=0) / stone.mean()) - level
        cues[8] = _compressed(3 * brightness / max(self.sheet.max(), stone.max()))
        cues[9] = (self.lit[0] - self.lit[2]) / (brightness + TOE * stone.mean())
        cues[10] = 2 * np.tensordot(_hue(np.log(self.sheet / self.stone)), cues[0:3], 1)
        cues[11] = 1
        cues[12] = self.is_reference or self.reference is not None
        cues[13:] = _of_whole_tray(cues[:3, ::3, ::3][:, self.closeup.inside[::3, ::3]])[
            :, None, None
        ]
        cues *= self.closeup.inside
        return cues

    def light_of(self, image: Pixels) -> Light:
        return np.array(cv2.split(linear(self.closeup.gather(image)))) * self._evening

    @cached_property
    def _evening(self) -> Light:
        return 1 / np.maximum(self.closeup.gather(self.tray.illumination), np.float32(0.05))


def view_of(tray: Tray, bare_reference: Tray | None = None) -> View:
    return View(tray, View(bare_reference, is_reference=True) if bare_reference else None)


def _of_whole_tray(colours: Light) -> Light:
    """How much browner the mid-tones are than the pale ones, and how dark the darkest are.

    Stone that is only dull or shaded keeps its hue, and stone under a film does not.
    """
    red, _, blue = colours
    bands = ((red > -0.1) & (red < 0.35), red > 0.5)
    middle, pale = (np.median((red - blue)[band]) if band.any() else 0 for band in bands)
    return np.array([5 * (middle - pale), np.percentile(red, 10) if red.size else 0], np.float32)


def _compressed(share: Light) -> Light:
    """Black is about -1 and bare stone 0.75."""
    return np.log(share + np.float32(TOE)) * np.float32(0.5) + np.float32(0.75)


def _hue(log_colour: Light) -> Light:
    """A direction among colours, which fades to nothing for a grey."""
    chroma = log_colour - log_colour.mean()
    return chroma / np.float32(np.linalg.norm(chroma) + 0.3)


def _exposure_ratio(sheet: Light, other: Light) -> Light:
    """By channel, which carries a colour cast over, if the two photos show one sheet."""
    if min(sheet.max(), other.max()) < BLACK_SHEET:
        return np.ones(3, np.float32)
    ratio = (sheet + 0.1 * sheet.max()) / (other + 0.1 * other.max())
    is_same_sheet = ratio.max() < 2 * ratio.min()
    return ratio if is_same_sheet else np.full(3, sheet.max() / other.max(), np.float32)
