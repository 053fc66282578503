"""How the `drive` method learns. `labels.py` says what an example holds."""

from typing import Literal

from pydantic import Field

from workers.acoustics.classifier.holding_out import split_drives
from workers.contract import Settings
from workers.learning.fields import Seed, epochs_field
from workers.learning.learner import LearnerSpec, Metric


class TrainingSettings(Settings):
    classes: Literal["surface", "surface_and_tyre"] = Field(
        default="surface",
        title="What to tell apart",
        description="surface_and_tyre makes a class of each surface under each tyre.",
    )
    epochs: int = epochs_field(10)
    network: Literal["fast", "paper"] = Field(
        default="fast",
        title="Network",
        description="paper makes a 224 × 224 picture of every window. It is hundreds of times "
        "slower, taking about as long to classify a drive as to drive it.",
    )
    batches: int = Field(default=50, ge=1, le=100_000, title="Batches in an epoch")
    batch_size: int = Field(default=32, ge=2, le=512, title="Sounds in a batch")
    learning_rate: float | None = Field(
        default=None,
        gt=0,
        le=0.1,
        title="Peak learning rate",
        description="Left empty, it is 0.01 for the fast network and 0.001 for the paper's.",
    )
    seed: Seed = 0

    @property
    def with_tyre(self) -> bool:
        return self.classes == "surface_and_tyre"


LEARNER = LearnerSpec(
    method="drive",
    settings=TrainingSettings,
    trainer="workers.acoustics.classifier.trainer",
    metrics=(
        Metric("accuracy_pct", "Right (unknown counts as wrong)", "%", 1, "higher"),
        Metric("baseline_pct", "Right from loudness and speed alone", "%", 1, "higher"),
        Metric("recall_pct", "Right, mean over the classes", "%", 1, "higher"),
        Metric("unknown_pct", "Called unknown", "%", 1),
        Metric("window_pct", "Single 0.05 s windows right", "%", 1, "higher"),
        Metric("seconds", "Sound tested", "s", 0, "higher"),
    ),
    needs_model=lambda settings: False,
    folder_reader="workers.acoustics.classifier.folders:read_folders",
    fewest_groups=1,
    splitter=lambda examples, settings, start: split_drives(examples, settings.with_tyre, start),
)
