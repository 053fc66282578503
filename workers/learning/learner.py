"""What a method supplies so that it can be trained. Light enough for the web process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Protocol

from workers.contract import Progress, Settings, stage
from workers.learning.card import Card, Epoch, Figures, Score, Table
from workers.learning.dataset import Dataset, Example
from workers.learning.model import Model
from workers.learning.split import FEWEST_GROUPS, Split, split_examples


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    unit: str = ""
    decimals: int = 3
    better: Literal["lower", "higher"] = "lower"


@dataclass(frozen=True)
class Task:
    dataset: Dataset
    split: Split
    settings: Any
    start: Model | None
    # Holds the checkpoint. Training goes on from one that it finds here.
    work_folder: Path
    # Raises to cancel, so it is called after every batch.
    progress: Progress
    # Gets the whole curve so far, after each epoch's checkpoint is safe.
    on_epoch: Callable[[list[Epoch]], None]

    def stage(self, start: float, end: float) -> "Task":
        """For one part of the work, which reports its own share from 0 to 1."""
        return replace(self, progress=stage(self.progress, start, end))


@dataclass
class Trained:
    architecture: str
    files: dict[str, bytes]
    device: str
    curve: list[Epoch] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


class Trainer(Protocol):
    """The module that a `LearnerSpec` names. It may add `tabulate(scores) -> list[Table]`."""

    def train(self, task: Task) -> Trained: ...

    def score(
        self, model: Model, dataset: Dataset, examples: Sequence[Example], progress: Progress
    ) -> list[Score]: ...

    def summarise(self, scores: Sequence[Score]) -> Figures: ...

    def check(self, model: Model) -> None:
        """Refuses weights that do not fit their card, and leaves sound ones loaded."""


@dataclass(frozen=True)
class LearnerSpec:
    method: str
    settings: type[Settings]
    # The dotted name of a `Trainer`.
    trainer: str
    # The first is the headline.
    metrics: tuple[Metric, ...]
    # What is listed for each example, where that differs from `metrics`.
    example_metrics: tuple[Metric, ...] = ()
    # The model that comes with RoadQA, if any.
    starter: Path | None = None
    # Whether training with these settings starts from the starter, when no model is named.
    starts_from_starter: Callable[[Any], bool] = lambda settings: False
    # Whether an analysis with these settings falls back on the starter, when no model is named or
    # promoted. If not, the method's entry gets None.
    needs_model: Callable[[Any], bool] = lambda settings: True
    # The dotted name of a function that makes a `Dataset` of a folder with no manifest.
    folder_reader: str = ""
    # Takes the examples, the training settings and the starting model's card. It must be light. A
    # method's own may part one long original, by giving each part its own share of the example.
    splitter: Callable[[Sequence[Example], Any, Card | None], Split] = (
        lambda examples, settings, start: split_examples(examples, start)
    )
    # The fewest specimens that `splitter` may accept.
    fewest_groups: int = FEWEST_GROUPS
