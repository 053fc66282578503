"""Stand-ins for a cabinet: a camera that sees whichever light is on, and a serial controller."""

import os
import pty
import threading
import tty
from collections import deque
from contextlib import suppress
from functools import cache

import cv2
import numpy as np

from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene

LIGHTS = 4


@cache
def tray():
    return render(Scene(seed=3, lights=LIGHTS, stones=6, width_px=660, height_px=500))


class Webcam:
    """Like a real one, it hands over frames late, and evens out their brightness until locked."""

    def __init__(self, lit, is_plugged_in=lambda: True):
        self.lit, self.is_plugged_in = lit, is_plugged_in
        self.controls = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_EXPOSURE: 156.0}
        self.on_their_way = deque([0, 0, 0])

    def set(self, control, value):
        self.controls[control] = value
        return True

    def get(self, control):
        return self.controls.get(control, 4600.0)

    def grab(self):
        self.on_their_way.append(self.lit())
        self.latest = self.on_their_way.popleft()

    def read(self):
        self.grab()
        frames = tray().frames
        frame = frames[self.latest - 1] if self.latest else np.ones_like(frames[0])
        if self.controls[cv2.CAP_PROP_AUTO_EXPOSURE] == 3:
            frame = (frame * (120 / frame.mean())).clip(0, 255).astype(np.uint8)
        return self.is_plugged_in(), frame[..., ::-1]

    def release(self):
        pass


class Controller:
    """A board on a pseudo-terminal."""

    def __init__(self):
        self.ours, self.theirs = pty.openpty()
        tty.setraw(self.theirs)
        self.device, self.lit = os.ttyname(self.theirs), 0
        threading.Thread(target=self._answer, daemon=True).start()

    def _answer(self):
        with suppress(OSError), os.fdopen(self.ours, "r+b", buffering=0) as port:
            for line in port:
                self.lit = int(line.removeprefix(b"L"))
                port.write(b"OK\r\n" if self.lit <= LIGHTS else b"NO SUCH LIGHT\r\n")

    def unplug(self):
        os.close(self.theirs)
