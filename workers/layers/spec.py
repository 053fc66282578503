"""The `survey` method: the steps between layers, from a robot's log."""

from typing import Literal

from pydantic import Field

from workers.contract import MethodSpec, Quantity
from workers.layers.logs.settings import LogSettings
from workers.layers.networks.spec import LEARNER

TRACES, FINDINGS = "traces.json", "survey.json"


class SurveySettings(LogSettings):
    wheelbase_m: float | None = Field(
        default=None,
        ge=0.05,
        le=5,
        title="Wheelbase (m)",
        description="From the front axle to the rear one.",
    )
    tof_ahead_m: float | None = Field(
        default=None,
        ge=-5,
        le=3,
        title="Distance sensor ahead (m)",
        description="Of the front axle. Negative if it is behind.",
    )
    wheel_radius_m: float | None = Field(default=None, ge=0.01, le=1, title="Wheel radius (m)")
    detector: Literal["auto", "physics", "confirm", "model"] = Field(
        default="auto",
        title="Detector",
        description="physics needs no training. With confirm, a step is sure only if a trained "
        "model sees it too. With model, the model alone decides. auto is physics until a model is "
        "named or put to use, and then confirm.",
    )


EVENT_COUNT = Quantity("event_count", "Layer changes", "Steps", "", 0)
STEP_HEIGHT = Quantity("step_mm", "Step height", "Height", "mm", 0, "in", 1 / 25.4)

SPEC = MethodSpec(
    name="survey",
    label="Robot survey",
    version="1",
    settings=SurveySettings,
    quantities=(EVENT_COUNT,),
    entry="workers.layers.method:analyse",
    recogniser="workers.layers.recognition:recognise",
    learner=LEARNER,
)
