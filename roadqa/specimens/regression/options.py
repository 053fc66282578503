"""What a regression is asked for. The page's address, the API and the map layer share these."""

from dataclasses import dataclass, replace
from typing import Any

from rest_framework import serializers

from roadqa.specimens.regression.sources import all_sources
from roadqa.ui.serializers import Number
from workers.refusals import CannotAnalyse
from workers.texture.pairing import Reach

PREDICTORS = {"mtd": ("mtd_mm",), "f8": ("f8",), "both": ("mtd_mm", "f8")}
GROUPINGS = ("none", "mix", "age")
MOST_PAIRS = "auto"
ANY_TIME_DAYS = 36_500


@dataclass(frozen=True)
class Options:
    on: str = "mtd"
    texture: str = MOST_PAIRS
    distance_m: float = Reach.distance_m
    days: int = Reach.days
    point_days: int = Reach.point_days
    by: str = "none"

    @property
    def reach(self) -> Reach:
        return Reach(self.distance_m, self.days, self.point_days)

    @property
    def predictors(self) -> tuple[str, ...]:
        return PREDICTORS[self.on]

    @property
    def overall(self) -> "Options":
        return replace(self, by="none")

    def check(self) -> None:
        source = all_sources().get(self.texture)
        if source and "f8" in self.predictors and not source.has_f8:
            raise CannotAnalyse(
                "no_f8", f"{source.label} gives no f8. Fit on MTD, or take texture from scans."
            )

    def amended(self, given: Any) -> "Options":
        """Raises DRF's ValidationError."""
        serializer = OptionsSerializer(data=given)
        serializer.is_valid(raise_exception=True)
        return replace(self, **serializer.validated_data)


def _days(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False, min_value=0, max_value=ANY_TIME_DAYS, help_text=help_text
    )


class OptionsSerializer(serializers.Serializer):
    """Whatever is left out is as the project's map layer has it."""

    on = serializers.ChoiceField(list(PREDICTORS), required=False, help_text="What to fit on.")
    texture = serializers.CharField(
        required=False,
        help_text="sand_patch, profile, scan, photoset, photo or table_mpd; or auto, for the one "
        "with most pairs.",
    )
    distance_m = Number(
        required=False, min_value=0.1, max_value=100, help_text="The furthest apart a pair may be."
    )
    days = _days("The most days between two tests that pair by distance.")
    point_days = _days("The most days between two tests at one test point.")
    by = serializers.ChoiceField(GROUPINGS, required=False, help_text="Also fit each such group.")

    def validate_texture(self, key: str) -> str:
        if key not in (known := [MOST_PAIRS, *all_sources()]):
            raise serializers.ValidationError(f"Choose from {', '.join(known)}.")
        return key
