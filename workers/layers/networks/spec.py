"""How the `survey` method learns: the paper's window classifiers. Light enough for the web process.

An example is one log, and its group is the run. Its files have the roles `log`, `log 2` and so on,
and `track`. Its facts hold two JSON texts: `settings`, with which the log is read, and `spans`, a
list of `[start_s, end_s, "up" or "down"]`. Without `spans`, the log's label column is used.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from workers.contract import Settings
from workers.learning.fields import Seed, epochs_field
from workers.learning.learner import LearnerSpec, Metric

PAPER_WINDOW_S, LONG_WINDOW_S = 0.833, 10.0
NETWORKS = {"lstm": "LSTM", "bilstm": "BiLSTM", "cnn_lstm": "CNN-LSTM", "conv_lstm": "ConvLSTM"}
SENSOR_SETS = {"motion": "a_xyz + g_xyz", "all": "a_xyz + g_xyz + D", "three": "a_z + g_x + D"}


class TrainingSettings(Settings):
    epochs: int = epochs_field(12)
    compare: bool = Field(
        default=False,
        title="Compare the paper's networks",
        description="Trains all four on each of the three sensor sets, and keeps the best.",
    )
    network: Literal["lstm", "bilstm", "cnn_lstm", "conv_lstm"] = Field(
        default="bilstm", title="Network"
    )
    sensors: Literal["motion", "all", "three"] = Field(
        default="motion",
        title="Sensors",
        description="motion is the accelerometer and gyroscope, and all adds the distance sensor. "
        "three is vertical acceleration, pitch rate and distance.",
    )
    window_s: float | None = Field(
        default=None,
        ge=0.2,
        le=60,
        title="Window (s)",
        description="Left empty, it is the paper's 0.833 s in a comparison, and otherwise 10 s, "
        "which holds both sides of a hump.",
    )
    stride_s: float = Field(
        default=0.167,
        ge=0.004,
        le=10,
        title="Stride (s)",
        description="From one window to the next, rounded to fiftieths of the window.",
    )
    patience: int = Field(
        default=4,
        ge=1,
        le=1000,
        title="Patience (epochs)",
        description="Training stops early after this many with no lower validation loss.",
    )
    batch_size: int = Field(default=64, ge=4, le=4096, title="Windows in a batch")
    learning_rate: float = Field(default=0.005, gt=0, le=0.1, title="Peak learning rate")
    seed: Seed = 0

    @property
    def chosen_window_s(self) -> float:
        return self.window_s or (PAPER_WINDOW_S if self.compare else LONG_WINDOW_S)


def log_roles(count: int) -> list[str]:
    return ["log", *(f"log {number}" for number in range(2, count + 1))][:count]


def example_facts(
    settings: Mapping[str, Any], spans: Iterable[Sequence[Any]] | None = None
) -> dict[str, float | str]:
    facts: dict[str, float | str] = {"settings": json.dumps(settings, default=str, sort_keys=True)}
    if spans is not None:
        facts["spans"] = json.dumps([list(span) for span in spans])
    return facts


LEARNER = LearnerSpec(
    method="survey",
    settings=TrainingSettings,
    trainer="workers.layers.networks.trainer",
    metrics=(
        Metric("event_f1", "Event F1", better="higher"),
        Metric("event_precision", "Event precision", better="higher"),
        Metric("event_recall", "Event recall", better="higher"),
        Metric("wrong_directions", "Wrong directions", decimals=0),
        Metric("window_accuracy_pct", "Window accuracy", "%", 1, "higher"),
        Metric("window_precision", "Window precision (mean of classes)", better="higher"),
        Metric("window_recall", "Window recall (mean of classes)", better="higher"),
        Metric("window_f1", "Window F1 (mean of classes)", better="higher"),
    ),
    example_metrics=(
        Metric("labelled", "Steps labelled", decimals=0),
        Metric("found", "Found", decimals=0, better="higher"),
        Metric("false", "False alarms", decimals=0),
        Metric("window_accuracy_pct", "Window accuracy", "%", 1, "higher"),
    ),
    starter=Path(__file__).with_name("starter.rqmodel"),
    needs_model=lambda settings: settings.detector in ("confirm", "model"),
    folder_reader="workers.layers.networks.examples:read_folder",
)
