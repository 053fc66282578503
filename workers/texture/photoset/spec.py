"""The `photoset` method: texture depth from three to nine photos of the frame."""

from workers.contract import MethodSpec, Quantity
from workers.texture.frame.settings import FrameSettings
from workers.texture.quantities import INCHES_PER_MM
from workers.texture.surface.settings import SURFACE_QUANTITIES

FEWEST_PHOTOS, MOST_PHOTOS = 3, 9

MATCHED = Quantity("matched_pct", "Share of the window matched", "Matched", "%", 0)
HEIGHT_UNCERTAINTY = Quantity(
    "height_uncertainty_mm", "Height uncertainty", "Height σ", "mm", 2, "in", INCHES_PER_MM
)
VIEWS_USED = Quantity("views_used", "Photos used", "Photos", "", 0)


class PhotosetSettings(FrameSettings):
    pass


SPEC = MethodSpec(
    name="photoset",
    label="Photoset",
    version="1",
    settings=PhotosetSettings,
    quantities=(*SURFACE_QUANTITIES, MATCHED, HEIGHT_UNCERTAINTY, VIEWS_USED),
    entry="workers.texture.photoset.method:analyse",
    recogniser="workers.texture.photoset.recognition:recognise",
)
