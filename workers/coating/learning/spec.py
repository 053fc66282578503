"""Training a coating segmenter. Light enough for the web process.

An example is one tray, and its group is the tray. Its files, by role:

- `photo`, or `light 1`, `light 2` and so on: the originals.
- `labels`: an 8-bit grey or palette PNG of the photo's shape, at any size. 0 is unlabelled, and 1
  to 4 are bare, insufficient, thin and thick. A few strokes are enough.
- `bare`, if there is one: the photo of the bare aggregate.
- `mask`, if the test had one.
- `stones`, where stones are graded: a PNG of stone numbers. The fact `grade 7` is then the
  confirmed grade of stone 7.

The fact `layout` is that setting, where it was not auto. Errors are broken down by
every tag, such as `aggregate`.
"""

from pathlib import Path
from typing import Literal

from pydantic import Field

from workers.contract import Settings
from workers.learning.fields import Seed, epochs_field
from workers.learning.learner import LearnerSpec, Metric

STARTER = Path(__file__).with_name("starter.rqmodel")
PHOTO_ROLE, LIGHT_ROLE, BARE_ROLE = "photo", "light", "bare"
LABELS_ROLE, STONES_ROLE, MASK_ROLE, GRADE_FACT = "labels", "stones", "mask", "grade"


def frame_roles(count: int) -> list[str]:
    return [PHOTO_ROLE] if count == 1 else [f"{LIGHT_ROLE} {n + 1}" for n in range(count)]


def grade_fact(stone: int) -> str:
    return f"{GRADE_FACT} {stone}"


class TrainingSettings(Settings):
    segmenter: Literal["thresholds", "xgboost", "unet"] = Field(
        default="xgboost",
        title="Segmenter",
        description="xgboost learns from a few strokes in seconds. thresholds only moves three "
        "cut-offs. unet goes on from the default segmenter, and wants more strokes.",
    )
    form: Literal["compact", "paper"] = Field(
        default="compact",
        title="Size",
        description="paper is 480 trees of depth 12 on the features of its Table 2, or a U-Net on "
        "the photo's own colours, at full resolution. It is far slower.",
    )
    search_trials: int = Field(
        default=0,
        ge=0,
        le=800,
        title="Hyperparameter search: models to try",
        description="Over the paper's ranges: at random for xgboost, Bayesian for unet. 0 is no "
        "search.",
    )
    epochs: int = epochs_field(10, "Epochs (unet)")
    from_starter: bool = Field(
        default=True,
        title="Start from the starter model (unet)",
        description="For the compact size without a search, if no model is chosen.",
    )
    batches: int = Field(default=30, ge=1, le=100_000, title="Batches in an epoch (unet)")
    pixels: int = Field(
        default=60_000,
        ge=100,
        le=5_000_000,
        title="Labelled pixels to learn from, at most (xgboost)",
    )
    seed: Seed = 0


def _starts_from_starter(settings: TrainingSettings) -> bool:
    is_alike = (settings.segmenter, settings.form, settings.search_trials) == ("unet", "compact", 0)
    return settings.from_starter and is_alike


_PIXEL_METRICS = (
    Metric("pixel_accuracy_pct", "Pixel accuracy", "%", 1, "higher"),
    Metric("baseline_accuracy_pct", "Pixel accuracy of the best single class", "%", 1, "higher"),
    Metric("class_mae", "Class MAE", decimals=2),
    Metric("baseline_mae", "Class MAE of the best single class", decimals=2),
    Metric("coverage_error_pct", "Coverage error (mean absolute)", "points", 1),
)
_GRADE_METRICS = (
    Metric("grade_accuracy_pct", "Grade accuracy", "%", 1, "higher"),
    Metric("grade_mae", "Grade MAE", decimals=2),
    Metric("grade_largest_deviation", "Largest deviation of a grade", decimals=1),
)

LEARNER = LearnerSpec(
    method="coating",
    settings=TrainingSettings,
    trainer="workers.coating.learning.trainer",
    metrics=_PIXEL_METRICS + _GRADE_METRICS,
    example_metrics=(
        Metric("pixel_accuracy_pct", "Pixel accuracy", "%", 1, "higher"),
        Metric("class_mae", "Class MAE", decimals=2),
        Metric("coverage_pct", "Coverage of the labelled area", "%", 1),
        Metric("reference_coverage_pct", "Labelled coverage", "%", 1),
        Metric("grade_mae", "Grade MAE", decimals=2),
    ),
    starter=STARTER,
    starts_from_starter=_starts_from_starter,
    needs_model=lambda settings: settings.segmenter in ("auto", "unet"),
)
