"""Photos projected onto the plane of the sheet, where a change of height is a simple shift."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from workers.formats.photos import Pixels
from workers.texture.frame.layout import MEASURED_MM, Points
from workers.texture.photoset.cameras import Camera
from workers.texture.photoset.matching import Picture, blurred, log_light

# Twice as fine as the heights, so that interpolating between its pixels loses next to nothing.
PLATE_PITCH_MM = 0.1
PLATE_MM = (156.0, 116.0)
# A lens bends so gently that it is enough to project every so many pixels.
NODE_PX = 10


def axes_mm(size_mm: tuple[float, float], pitch_mm: float) -> tuple[Picture, Picture]:
    """The x of each column as a row, and the y of each row as a column."""
    counts = [round(side_mm / pitch_mm) for side_mm in size_mm]
    x, y = (((np.arange(n) - (n - 1) / 2) * pitch_mm).astype(np.float32) for n in counts)
    return x[None], y[:, None]


@dataclass(frozen=True)
class Plate:
    """`eye_mm` is the camera's x, y and height above the sheet, and `lean` is the camera's.

    `slip_mm` is a slight slide in x and y for each cell of the heights, once it is known.
    """

    picture: Picture
    pitch_mm: float
    eye_mm: tuple[float, float, float]
    lean: Points
    slip_mm: Picture | None = None

    def reduced(self, pitch_mm: float) -> "Plate":
        shrink = self.pitch_mm / pitch_mm
        small = cv2.resize(self.picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return replace(self, picture=np.asarray(small), pitch_mm=pitch_mm)

    def slid(self, by_mm: Picture) -> "Plate":
        return replace(self, slip_mm=by_mm if self.slip_mm is None else self.slip_mm + by_mm)

    def on_level(self, height_mm: float) -> Picture:
        """The window as this photo shows it if all of it lies at one height."""
        x_mm, y_mm = axes_mm(MEASURED_MM, self.pitch_mm)
        left, top = self._pixels(float(x_mm[0, 0]), float(y_mm[0, 0]), height_mm)
        zoom = self.eye_mm[2] / (self.eye_mm[2] - height_mm)
        return np.asarray(
            cv2.warpAffine(
                self.picture,
                np.array([[zoom, 0, left], [0, zoom, top]]),
                (x_mm.size, y_mm.size),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REFLECT,
            )
        )

    def on_surface(self, heights_mm: Picture) -> Picture:
        """The window as this photo shows it if it has these heights."""
        x_mm, y_mm = axes_mm(MEASURED_MM, MEASURED_MM[0] / heights_mm.shape[1])
        if self.slip_mm is not None:
            x_mm, y_mm = x_mm + self.slip_mm[0], y_mm + self.slip_mm[1]
        x_px, y_px = self._pixels(x_mm, y_mm, heights_mm)
        return np.asarray(
            cv2.remap(self.picture, x_px, y_px, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        )

    def _pixels(self, x_mm: Any, y_mm: Any, height_mm: Any) -> tuple[Any, Any]:
        """Where the line from the eye through a point meets the plate. Takes numbers or arrays."""
        eye_x, eye_y, eye_height = self.eye_mm
        zoom = (eye_height / self.pitch_mm) / (eye_height - height_mm)
        rows, columns = self.picture.shape[:2]
        return (
            (x_mm - eye_x) * zoom + (eye_x / self.pitch_mm + (columns - 1) / 2),
            (y_mm - eye_y) * zoom + (eye_y / self.pitch_mm + (rows - 1) / 2),
        )


def plate_of(photo: Pixels, camera: Camera) -> Plate:
    """Holds the log of the light, in as many colours as the photo has."""
    x_mm, y_mm = axes_mm((PLATE_MM[0] + 2, PLATE_MM[1] + 2), NODE_PX * PLATE_PITCH_MM)
    nodes_px = camera.pixels_of(np.dstack(np.broadcast_arrays(x_mm, y_mm, 0.0))).astype(np.float32)
    places_px = cv2.resize(nodes_px, None, fx=NODE_PX, fy=NODE_PX)[
        NODE_PX:-NODE_PX, NODE_PX:-NODE_PX
    ]
    flat = cv2.remap(photo, places_px, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    x, y, z = map(float, camera.place_mm)
    light = log_light(blurred(flat.astype(np.float32), 0.8))
    return Plate(light, PLATE_PITCH_MM, (x, y, -z), camera.lean)
