"""What the texture and friction methods report."""

from workers.contract import Quantity

INCHES_PER_MM = 1 / 25.4
TEXTURE, FRICTION = "Texture", "Friction"


def _depth(key: str, label: str, short_label: str) -> Quantity:
    return Quantity(key, label, short_label, "mm", 2, "in", INCHES_PER_MM, TEXTURE)


MPD = _depth("mpd_mm", "Mean profile depth", "MPD")
MTD = _depth("mtd_mm", "Mean texture depth", "MTD")
MTD_VOLUME = _depth("mtd_volume_mm", "Texture depth by volume", "MTD (volume)")
SA = _depth("sa_mm", "Arithmetic mean height", "Sa")
SQ = _depth("sq_mm", "Root mean square height", "Sq")
SKEWNESS = Quantity("skewness", "Skewness of heights", "Ssk", "", 2, family=TEXTURE)
KURTOSIS = Quantity("kurtosis", "Kurtosis of heights", "Sku", "", 2, family=TEXTURE)
F8 = Quantity("f8", "Sum entropy", "f8", "", 2, family=TEXTURE)
BPN = Quantity("bpn", "Pendulum number, as read", "BPN", "BPN", 1, family=FRICTION)
BPN20 = Quantity("bpn20", "Pendulum number at 20 °C", "BPN20", "BPN", 1, family=FRICTION)
