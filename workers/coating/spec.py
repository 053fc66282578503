"""The `coating` method: how well bitumen still coats stones, from photos of a tray."""

from typing import Literal

from pydantic import Field

from workers.coating.learning.spec import LEARNER
from workers.contract import MethodSpec, Quantity, Settings

MOST_LIGHTS = 64

COVERAGE = Quantity("coverage_pct", "Bitumen coverage", "Coverage", "%", 1, family="Coating")
SCORE = Quantity("score_pct", "Coating score R", "Score R", "%", 1, family="Coating")
GRADE = Quantity("grade", "Coating grade", "Grade", "", 1, family="Coating")
STONE_COUNT = Quantity("stone_count", "Whole stones", "Stones", "", 0)
CUT_STONE_COUNT = Quantity("cut_stone_count", "Stones cut by the edge", "Cut", "", 0)

Layout = Literal["auto", "stones", "loose"]


class CoatingSettings(Settings):
    bare_photo: str | None = Field(
        default=None,
        max_length=1000,
        title="Photo of the bare aggregate",
        description="The name of one of the files: the same aggregate, uncoated and lit alike.",
    )
    mask: str | None = Field(
        default=None,
        max_length=1000,
        title="Mask",
        description="The name of one of the files: white on the stones and black elsewhere. "
        "Without one, the stones are found.",
    )
    layout: Layout = Field(
        default="auto",
        title="What is on the tray",
        description="stones are counted and judged one by one. loose mix or clumps get coverage "
        "by area. auto tells them apart.",
    )
    segmenter: Literal["auto", "thresholds", "xgboost", "unet"] = Field(
        default="auto",
        title="Segmenter",
        description="auto uses the trained model if there is one, and needs none.",
    )


SPEC = MethodSpec(
    name="coating",
    label="Bitumen coating",
    version="1",
    settings=CoatingSettings,
    quantities=(COVERAGE, SCORE, GRADE, STONE_COUNT, CUT_STONE_COUNT),
    entry="workers.coating.method:analyse",
    recogniser="workers.coating.recognition:recognise",
    learner=LEARNER,
)
