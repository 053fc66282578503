"""What a segmenter is, as stored beside its weights, and what it makes of a tray."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from workers.coating.figures import Classes
from workers.coating.film import BARE
from workers.coating.surface.closeup import Closeup
from workers.coating.surface.cues import View

DESIGN_NAME = "design.json"
Activation = Literal["relu", "leaky relu", "elu", "sigmoid"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Cutoffs(Part):
    """The least share of bare stone's light that each class sends back."""

    bare: float = Field(default=0.3, gt=0)
    insufficient: float = Field(default=0.11, gt=0)
    thin: float = Field(default=0.04, gt=0)


class NetworkShape(Part):
    """The limits are the ranges of the paper's search."""

    depth: int = Field(default=3, ge=2, le=5)
    filters: int = Field(default=12, ge=2, le=16)
    blocks: int = Field(default=1, ge=1, le=3)
    kernel: int = Field(default=3, ge=2, le=6)
    activation: Activation = "relu"
    pooling: int = Field(default=2, ge=2, le=4)


class Design(Part):
    segmenter: Literal["thresholds", "xgboost", "unet"]
    form: Literal["compact", "paper"] = "compact"
    # Whether it learnt from a laboratory's own trays.
    is_own: bool = False
    # Whether it has learnt from single photos, and from photos under several lights.
    knows_photos: bool = True
    knows_lights: bool = True
    # Whether it has learnt thin from thick in each of those.
    thickness_in_photos: bool = False
    thickness_in_lights: bool = True
    # Those that it can answer with. XGBoost numbers them from 0.
    classes: tuple[Literal[1, 2, 3, 4], ...] = (1, 2, 3, 4)
    cutoffs: Cutoffs = Cutoffs()
    shape: NetworkShape = NetworkShape()

    def knows(self, view: View) -> bool:
        return self.knows_lights if view.has_lights else self.knows_photos

    def tells_thickness(self, view: View) -> bool:
        return self.thickness_in_lights if view.has_lights else self.thickness_in_photos


@dataclass(frozen=True)
class Judgement:
    """Maps of a close-up."""

    closeup: Closeup
    # Above 0 where it takes the stone to be bare, and the more so the surer.
    bareness: NDArray[np.float32]
    # The film that a pixel has if it is not bare.
    films: Classes

    @classmethod
    def of_scores(cls, closeup: Closeup, scores: NDArray[np.float32]) -> "Judgement":
        """From one map of log odds for each class. Bare must outweigh all the films together."""
        _, insufficient, thin, thick = scores
        best = scores[1:].max(axis=0)
        coated = best + np.log(np.exp(scores[1:] - best).sum(axis=0))
        films = 2 + (insufficient < best).view(np.uint8) * (1 + (thick > thin).view(np.uint8))
        return cls(closeup, scores[0] - coated, films)

    def classes(self, least_bareness: float = 0) -> Classes:
        return np.where(self.bareness > least_bareness, np.uint8(BARE), self.films)


class Segmenter(Protocol):
    design: Design

    def judge(self, view: View) -> Judgement: ...
