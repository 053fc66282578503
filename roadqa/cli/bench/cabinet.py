"""The camera and the lights together: the hardware check, and one frame for each light."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from roadqa.cli.bench.camera import Camera, RecordedCamera
from roadqa.cli.bench.lights import HardwareFault, Lights
from workers.formats.photos import Pixels

CHECK_LIMIT_S = 15.0
RETRY_S = 0.5
# Of 255. A light that adds less than this, or than this share of the usual, is dead.
LEAST_GAIN, LEAST_GAIN_SHARE = 4.0, 0.2
# Room light that is over this share of a lamp's flattens the differences between the lights.
MOST_STRAY_SHARE = 0.5
STRAY_LIGHT = "Much light gets in with the lamps out. Close the cabinet, or look for one stuck on."


@dataclass
class Shoot:
    frames: list[Pixels]
    warnings: list[str] = field(default_factory=list)


@dataclass
class Cabinet:
    camera: Camera | RecordedCamera
    lights: Lights
    check_limit_s: float = CHECK_LIMIT_S

    def check(self, waiting: Callable[[str], None]) -> None:
        """Keeps trying, so that a cable can be plugged in meanwhile."""
        give_up = time.monotonic() + self.check_limit_s
        while True:
            try:
                self.lights.open()
                return self.camera.open()
            except HardwareFault as fault:
                if time.monotonic() + RETRY_S > give_up:
                    raise
                waiting(fault.message)
                time.sleep(RETRY_S)

    def shoot(self, lit: Callable[[int], None]) -> Shoot:
        if not self.lights.count:
            warnings = self.camera.lock()
            return Shoot([self.camera.frame(1)], warnings)
        try:
            self.lights.show(1)
            warnings = self.camera.lock()
            dark, *frames = (self._under(number, lit) for number in range(self.lights.count + 1))
        finally:
            with suppress(HardwareFault):
                self.lights.show(0)
        return Shoot(frames, warnings + _check_lights(dark, frames))

    def _under(self, number: int, lit: Callable[[int], None]) -> Pixels:
        lit(number)
        self.lights.show(number)
        return self.camera.frame(number)

    def close(self) -> None:
        self.lights.close()
        self.camera.close()


def _check_lights(dark: Pixels, frames: list[Pixels]) -> list[str]:
    """A dark frame would spoil the minimum image, so a dead light gives no result."""
    stray, *levels = (float(frame[::8, ::8].mean()) for frame in (dark, *frames))
    gains = np.subtract(levels, stray)
    dead = np.flatnonzero(gains < max(LEAST_GAIN, LEAST_GAIN_SHARE * np.median(gains))) + 1
    if len(dead) == len(frames):
        message = "No light came on. Check the lights' power, and that the lens is uncovered."
        raise HardwareFault("dead_light", message)
    if len(dead):
        named = f"Light{'s' * (len(dead) > 1)} {', '.join(map(str, dead))}"
        message = f"{named} did not come on. Check the lamp and its wire, then test again."
        raise HardwareFault("dead_light", message)
    return [STRAY_LIGHT] if stray > MOST_STRAY_SHARE * np.median(gains) else []
