"""The camera, through OpenCV. Its exposure and white balance are set once, and then held."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from roadqa.cli.bench.lights import HardwareFault
from roadqa.cli.sending.parcels import is_photo_name
from workers.contract import InputFile
from workers.formats.photos import Pixels, read_photo

# A driver gives the nearest size that the camera has.
WANTED_SIZE = (4096, 3072)
# Frames that were exposed before a light changed are still on their way.
STALE_FRAMES = 5
SETTLING_FRAMES = 30
# As Video4Linux numbers them.
MANUAL_EXPOSURE, AUTOMATIC_EXPOSURE = 1, 3
NOT_HELD = "The camera would not hold its {}. Fix it in the camera's own settings."


@dataclass
class Camera:
    source: int | str
    exposure: float | None = None
    white_balance_k: float | None = None
    capture: Any = None

    def open(self) -> None:
        if self.capture is None:
            self.capture = cv2.VideoCapture(self.source)
            self.capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            self.capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0])
            self.capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])
        self._read()

    def lock(self) -> list[str]:
        """Under a light. What was not given is metered once. Gives what could not be held."""
        if self.exposure is None or self.white_balance_k is None:
            self._meter()
        controls = {
            "exposure": (cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE, cv2.CAP_PROP_EXPOSURE),
            "white balance": (cv2.CAP_PROP_AUTO_WB, 0, cv2.CAP_PROP_WB_TEMPERATURE),
        }
        values = (self.exposure, self.white_balance_k)
        return [
            NOT_HELD.format(name)
            for (name, (mode, manual, control)), value in zip(controls.items(), values, strict=True)
            if not (self.capture.set(mode, manual) and self.capture.set(control, value))
        ]

    def _meter(self) -> None:
        self.capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, AUTOMATIC_EXPOSURE)
        self.capture.set(cv2.CAP_PROP_AUTO_WB, 1)
        for _ in range(SETTLING_FRAMES):
            self.capture.grab()
        if self.exposure is None:
            self.exposure = self.capture.get(cv2.CAP_PROP_EXPOSURE)
        if self.white_balance_k is None:
            self.white_balance_k = self.capture.get(cv2.CAP_PROP_WB_TEMPERATURE)

    def frame(self, light: int) -> Pixels:
        for _ in range(STALE_FRAMES):
            self.capture.grab()
        return self._read()

    def _read(self) -> Pixels:
        is_read, frame = self.capture.read()
        if not is_read:
            self.close()
            raise _no_camera(self.source)
        return np.ascontiguousarray(frame[..., ::-1])

    def close(self) -> None:
        if self.capture is not None:
            self.capture.release()
        self.capture = None


@dataclass
class RecordedCamera:
    """Plays a folder of photos in the order of their names, one for each light."""

    folder: Path

    def open(self) -> None:
        if not self._paths:
            raise _no_camera(self.folder)

    def lock(self) -> list[str]:
        return []

    def frame(self, light: int) -> Pixels:
        """Without a photo, as when all are out, it is dark."""
        paths = self._paths
        pixels = read_photo(InputFile.at(paths[min(max(light, 1), len(paths)) - 1]))
        return pixels if 1 <= light <= len(paths) else np.zeros_like(pixels)

    def close(self) -> None:
        pass

    @property
    def _paths(self) -> list[Path]:
        photos = filter(is_photo_name, self.folder.glob("*"))
        return sorted(photos, key=lambda path: (len(path.name), path.name))


def _no_camera(source: object) -> HardwareFault:
    return HardwareFault(
        "no_camera",
        f"The camera ({source}) gives no picture. Check its cable, and that no other program is "
        "using it.",
    )
