"""The `photo` method: a network estimates heights from one photo.

An example in its data set takes one of two forms:

- The role `pair`: a photoset's `pair.npz`, whose photo and heights already share a grid.
- The roles `photo` and `scan`: one photo, and the `heights.npz` of a scan of the same spot. The
  photo shows the frame, or the example's facts give its `width_mm`. They may also give
  `scale_bar_mm`. Training registers the two, and leaves out those that do not register.

Errors are broken down by every tag, such as `mix type` and `mix size`.
"""

from pathlib import Path
from typing import Literal

from pydantic import Field

from workers.contract import MethodSpec, Settings
from workers.learning.fields import Seed, epochs_field
from workers.learning.learner import LearnerSpec, Metric
from workers.texture.frame.settings import FrameSettings
from workers.texture.surface.settings import SURFACE_QUANTITIES, Directions


class PhotoSettings(FrameSettings):
    width_mm: float | None = Field(
        default=None,
        gt=0,
        le=100_000,
        title="Width of pavement in the photo (mm)",
        description="From left to right. Needed only if the frame is not in view.",
    )
    spike_factor: float = Field(
        default=30,
        ge=1,
        le=100,
        title="Spike factor",
        description="A rise of this many times the spacing counts as a false reading. Estimated "
        "heights have none, so the default keeps the steepest stones.",
    )
    mpd_along: Directions = Field(
        default="both",
        title="Direction of MPD",
        description="both gives the same result whichever way the phone was held.",
    )


class TrainingSettings(Settings):
    epochs: int = epochs_field(10)
    minutes: float | None = Field(
        default=None,
        gt=0,
        le=10_000,
        title="Time limit (minutes)",
        description="Training is paced to end by then, even if epochs are left.",
    )
    from_starter: bool = Field(
        default=True,
        title="Start from the starter model",
        description="For the compact network with fusion and refinement, if no model is chosen.",
    )
    network: Literal["compact", "paper"] = Field(
        default="compact",
        title="Network",
        description="paper is a dilated ResNet-101. It is far slower, and wants a GPU.",
    )
    fusion: bool = Field(default=True, title="Multi-scale feature fusion")
    refinement: bool = Field(default=True, title="Sobel edge refinement")
    batches: int = Field(default=60, ge=1, le=100_000, title="Batches in an epoch")
    batch_size: int = Field(default=8, ge=2, le=256, title="Patches in a batch")
    learning_rate: float | None = Field(
        default=None,
        gt=0,
        le=0.1,
        title="Peak learning rate",
        description="Left empty, it is 0.001 from a starting model and 0.004 from nothing.",
    )
    seed: Seed = 0


def _starts_from_starter(settings: TrainingSettings) -> bool:
    is_default = settings.network == "compact" and settings.fusion and settings.refinement
    return settings.from_starter and is_default


LEARNER = LearnerSpec(
    method="photo",
    settings=TrainingSettings,
    trainer="workers.texture.photo.trainer",
    metrics=(
        Metric("mtd_rmse_mm", "MTD error (RMS)", "mm"),
        Metric("mtd_mae_mm", "MTD error (mean absolute)", "mm"),
        Metric("mtd_error_pct", "MTD error (mean relative)", "%", 1),
        Metric("mtd_r", "MTD correlation, r", better="higher"),
        Metric("rmse_mm", "Height RMSE", "mm"),
        Metric("mae_mm", "Height MAE", "mm"),
        Metric("rel", "Depth REL"),
        Metric("delta1", "δ < 1.25", better="higher"),
        Metric("delta2", "δ < 1.25²", better="higher"),
        Metric("delta3", "δ < 1.25³", better="higher"),
        Metric("f8_mae", "f8 error (mean absolute)"),
        Metric("f8_r", "f8 correlation, r", better="higher"),
    ),
    example_metrics=(
        Metric("mtd_mm", "MTD", "mm", 2),
        Metric("reference_mtd_mm", "Reference MTD", "mm", 2),
        Metric("f8", "f8"),
        Metric("reference_f8", "Reference f8"),
        Metric("rmse_mm", "Height RMSE", "mm"),
        Metric("delta1", "δ < 1.25", better="higher"),
    ),
    starter=Path(__file__).with_name("starter.rqmodel"),
    starts_from_starter=_starts_from_starter,
)

SPEC = MethodSpec(
    name="photo",
    label="Single photo",
    version="1",
    settings=PhotoSettings,
    quantities=SURFACE_QUANTITIES,
    entry="workers.texture.photo.method:analyse",
    recogniser="workers.texture.photo.recognition:recognise",
    learner=LEARNER,
)
