"""The `photoset` method: texture depth from three to nine photos of the frame."""

from pydantic import Field

from workers.contract import MethodSpec, Quantity
from workers.texture.frame.layout import SCALE_BAR_MM
from workers.texture.quantities import INCHES_PER_MM
from workers.texture.surface.settings import SURFACE_QUANTITIES, SurfaceSettings

FEWEST_PHOTOS, MOST_PHOTOS = 3, 9

MATCHED = Quantity("matched_pct", "Share of the window matched", "Matched", "%", 0)
HEIGHT_UNCERTAINTY = Quantity(
    "height_uncertainty_mm", "Height uncertainty", "Height σ", "mm", 2, "in", INCHES_PER_MM
)
VIEWS_USED = Quantity("views_used", "Photos used", "Photos", "", 0)


class PhotosetSettings(SurfaceSettings):
    scale_bar_mm: float = Field(
        default=SCALE_BAR_MM,
        ge=160,
        le=300,
        title="Length of the frame's scale bar (mm)",
        description="Measured on the printed sheet. It is 200 mm when printed at 100 %.",
    )
    spike_factor: float = Field(
        default=6,
        ge=1,
        le=100,
        title="Spike factor",
        description="A rise of this many times the spacing counts as a false reading. Photos have "
        "none of a laser's glints, so the default is the one for coarse chipseal.",
    )


SPEC = MethodSpec(
    name="photoset",
    label="Photoset",
    version="1",
    settings=PhotosetSettings,
    quantities=(*SURFACE_QUANTITIES, MATCHED, HEIGHT_UNCERTAINTY, VIEWS_USED),
    entry="workers.texture.photoset.method:analyse",
    recogniser="workers.texture.photoset.recognition:recognise",
)
