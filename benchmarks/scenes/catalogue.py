"""The scenes. Those kept aside were not looked at while the method's constants were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scene:
    mix: str
    stone_mm: float
    mpd_mm: float
    colour: str
    light: str
    width_px: int = 1800
    focal: float = 0.78
    height_mm: float = 280
    step_mm: float = 70
    kept_aside: bool = False
    # Blocky stones are packed tight, with steep walls and narrow voids. Round ones have no edges.
    shape: str = "angular"

    @property
    def name(self) -> str:
        return f"{self.mix}-{self.stone_mm:g}-{self.colour}-{self.light}-{self.width_px}"


SCENES = (
    Scene("sma", 11, 1.2, "grey", "sun"),
    Scene("dense", 6, 0.4, "grey", "shade"),
    Scene("open", 14, 2.2, "dark", "shade", step_mm=60),
    Scene("sma", 10, 1.0, "fresh", "sun", 2000),
    Scene("chipseal", 14, 2.5, "pale", "sun", 1640, height_mm=260),
    Scene("dense", 10, 0.6, "fresh", "shade", 2000, step_mm=80),
    Scene("dense", 12, 0.8, "red", "sun", 1640, 0.72, 300, 60),
    Scene("open", 10, 1.6, "fresh", "shade", 1800, 0.85),
    Scene("chipseal", 10, 1.8, "mixed", "shade", 2832, step_mm=90),
    Scene("sma", 14, 1.5, "dark", "sun", 4000),
    Scene("dense", 8, 0.5, "pale", "sun", 1800, 0.9, 320, 80, kept_aside=True),
    Scene("sma", 8, 0.9, "mixed", "shade", 1640, 0.75, 260, 55, kept_aside=True),
    Scene("open", 16, 2.4, "grey", "sun", 2000, 0.8, 290, 75, kept_aside=True),
    Scene("chipseal", 7, 1.4, "red", "shade", 1800, 0.72, 250, 90, kept_aside=True),
    Scene("open", 12, 1.9, "fresh", "sun", 2832, 0.78, 270, 65, kept_aside=True),
    Scene("dense", 11, 0.7, "fresh", "shade", 4000, 0.74, 280, 70, kept_aside=True),
    Scene("open", 11, 2.0, "dark", "sun", step_mm=60, shape="blocky"),
    Scene("sma", 9, 1.1, "fresh", "shade", 1640, step_mm=60, shape="blocky"),
    Scene("chipseal", 9, 1.7, "fresh", "sun", 1640, step_mm=60, shape="round"),
    Scene("open", 13, 1.7, "grey", "shade", 2000, 0.8, 300, 90, kept_aside=True, shape="blocky"),
)
