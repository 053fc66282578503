"""What a training example holds: one recording, and the stretches of it whose surface is known.

Light enough for the web process. The recording has the role `audio`, the example's group is the
drive, and its one fact, `labels`, is a `Labels` as JSON.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, model_validator

from workers.learning.dataset import Example
from workers.refusals import CannotRead

AUDIO_ROLE = "audio"
UNKNOWN = "unknown"
MOST_CLASSES = 60
LONGEST_S = 13 * 3600
# Times that were meant to meet may overlap by their rounding.
ROUNDING_S = 0.01


class Kind(NamedTuple):
    """One of a model's classes. `tyre` is empty in a model of the surface alone."""

    surface: str
    tyre: str = ""

    def __str__(self) -> str:
        return f"{self.surface}, {self.tyre}" if self.tyre else self.surface


class Stretch(BaseModel):
    """Times are from the start of the recording."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    start_s: float = Field(ge=0)
    end_s: float = Field(le=LONGEST_S)
    surface: str = Field(min_length=1, max_length=255)

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s

    def between(self, start_s: float, end_s: float) -> Self:
        """The part within these times, whose `seconds` is not positive if there is none."""
        times = {"start_s": max(start_s, self.start_s), "end_s": min(end_s, self.end_s)}
        return self.model_copy(update=times)


class Labels(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    stretches: list[Stretch]
    # A microphone's name to its channel, counted from 0. Empty means every channel.
    microphones: dict[str, NonNegativeInt] = {}
    # Seconds and km/h. The speed between them is interpolated.
    speeds: list[tuple[float, float]] = []
    tyre: str = ""
    # Any text that is the same for all drives of one rig, and for no others.
    rig: str = ""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        self.stretches.sort(key=lambda stretch: stretch.start_s)
        if any(stretch.seconds <= 0 for stretch in self.stretches):
            raise ValueError("a stretch must end after it starts")
        if any(a.end_s > b.start_s + ROUNDING_S for a, b in pairwise(self.stretches)):
            raise ValueError("stretches must not overlap")
        return self

    def kind_of(self, stretch: Stretch, with_tyre: bool) -> Kind:
        return Kind(stretch.surface, self.tyre if with_tyre else "")


def drive_example(
    name: str, group: str, audio: str, sources: Sequence[str], labels: Labels
) -> Example:
    """`audio` is the recording's path in the data set, and `sources` holds its hash."""
    return Example(
        name=name,
        group=group,
        files={AUDIO_ROLE: audio},
        sources=list(sources),
        tags={"tyre": labels.tyre} if labels.tyre else {},
        facts={"labels": labels.model_dump_json()},
    )


def labels_of(example: Example) -> Labels:
    try:
        return Labels.model_validate_json(str(example.facts.get("labels", "")))
    except ValidationError as error:
        raise CannotRead(
            "bad_dataset",
            f"The labels of {example.name} are missing or faulty ({error.errors()[0]['msg']}). "
            "Export the data set again.",
        ) from error


def with_stretches(example: Example, stretches: list[Stretch]) -> Example:
    labels = labels_of(example).model_copy(update={"stretches": stretches})
    return example.model_copy(update={"facts": {"labels": labels.model_dump_json()}})
