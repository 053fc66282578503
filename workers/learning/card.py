"""What is known of a model: its data, split, errors and limits."""

import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from workers.learning.dataset import Example

Figures = dict[str, float]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Epoch(Part):
    number: int
    of: int
    seconds: float
    training_loss: float
    validation_loss: float | None = None


class Score(Part):
    """How a model did on one example."""

    name: str
    tags: dict[str, str] = {}
    figures: Figures
    # Counts that are only summed, such as the cells of a confusion matrix.
    tallies: Figures = {}


class Table(Part):
    """Ready to show. The first cell of a row is its heading."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""


class Evaluation(Part):
    """Each set of figures has an `n`."""

    overall: Figures
    # Tag, then the tag's value.
    by_tag: dict[str, dict[str, Figures]] = {}
    scores: list[Score] = []
    tables: list[Table] = []


class DataFacts(Part):
    name: str
    simulated: bool
    credit: str = ""
    # "training", "validation" and "test", each to its number of groups and of examples.
    groups: dict[str, int]
    examples: dict[str, int]


class Card(Part):
    format: Literal[1] = 1
    method: str
    architecture: str
    settings: dict[str, Any]
    made_at: datetime.datetime
    device: str
    seconds: float
    data: DataFacts
    # The hash of the model that training started from.
    started_from: str = ""
    # Every original that shaped the weights, also through the starting model.
    sources: list[str] = []
    curve: list[Epoch] = []
    # On the test part, which shaped nothing.
    evaluation: Evaluation
    limits: list[str] = []
    # What training tried on the way, such as a search or a comparison of networks.
    tables: list[Table] = []

    @property
    def all_tables(self) -> list[Table]:
        return [*self.evaluation.tables, *self.tables]

    def has_seen(self, example: Example) -> bool:
        return example.is_among(self.sources)
