"""From a typed reading to its results, by the formulas that imported sheets go through."""

from dataclasses import dataclass, field
from typing import Any, cast

from django.core.exceptions import ValidationError

from roadqa.projects.models import Project
from roadqa.results.models import Analysis
from roadqa.specimens.defaults import project_defaults
from workers.refusals import CannotAnalyse
from workers.texture.readings import reduction
from workers.texture.readings.spec import SPEC, ReadingsSettings

# Metric, under the names that `Analysis.raw` and `Analysis.values` use. No value is None.
Reading = dict[str, Any]

RECTANGLE = ("length_mm", "width_mm", "remaining_ml")
# Millimetres taken for inches can still give a depth that is just possible.
WIDEST_PATCH_MM = 2000
PENDULUM_SETTINGS = {"temperature_table", "swing_count", "swing_tolerance_bpn"}


@dataclass
class Reduced:
    values: dict[str, float] = field(default_factory=dict)
    raw: Reading = field(default_factory=dict)
    # Why the sand patch or the pendulum has no result.
    faults: dict[str, str] = field(default_factory=dict)
    # Those that had a say in the result.
    settings: dict[str, Any] = field(default_factory=dict)

    def require_sound(self) -> None:
        if self.faults:
            raise ValidationError({part: [fault] for part, fault in self.faults.items()})
        if not self.values:
            raise ValidationError("Enter a sand patch, a pendulum reading, or both.")


def settings_of(project: Project) -> ReadingsSettings:
    return cast(ReadingsSettings, SPEC.parse_settings(project_defaults(project, SPEC)))


def reduce(reading: Reading, settings: ReadingsSettings) -> Reduced:
    reduced = Reduced()
    for part, step in (("sand_patch", _sand_patch), ("pendulum", _pendulum)):
        try:
            step(reading, settings, reduced)
        except CannotAnalyse as refusal:
            reduced.faults[part] = refusal.message
    return reduced


def reading_of(analysis: Analysis) -> Reading:
    """What was typed: the raw readings, and any result that came already reduced."""
    worked_out = {
        "mtd_mm": "volume_ml" in analysis.raw,
        "bpn": "swings" in analysis.raw,
        "bpn20": "bpn" in analysis.values,
    }
    return analysis.raw | {key: it for key, it in analysis.values.items() if not worked_out[key]}


def _sand_patch(reading: Reading, settings: ReadingsSettings, reduced: Reduced) -> None:
    forms = [("mtd_mm",), ("diameters_mm",), RECTANGLE]
    given = [keys for keys in forms if not reading.keys().isdisjoint(keys)]
    if len(given) > 1:
        raise CannotAnalyse("two_forms", "Give only one of diameters, a rectangle and an MTD.")
    if "mtd_mm" in reading:
        reduced.values["mtd_mm"] = reduction.checked_depth_mm(reading["mtd_mm"])
    elif given:
        volume_ml = reading.get("volume_ml", settings.volume_ml)
        raw = {"volume_ml": volume_ml} | {key: reading.get(key) for key in given[0]}
        reduced.values["mtd_mm"] = _mtd_mm(raw)
        reduced.raw |= raw


def _mtd_mm(raw: Reading) -> float:
    if raw["volume_ml"] is None:
        raise CannotAnalyse("no_volume", "Give the volume of sand.")
    if max(raw.get("diameters_mm") or [raw["width_mm"] or 0]) > WIDEST_PATCH_MM:
        fault = "No sand patch is that wide. Check the numbers, and whether they are metric or US."
        raise CannotAnalyse("patch_too_wide", fault)
    if "diameters_mm" in raw:
        return reduction.sand_patch_mtd_mm(**raw)
    if None in raw.values():
        fault = "A rectangle needs its length, its width and the sand left over, if only 0."
        raise CannotAnalyse("no_patch_size", fault)
    return reduction.rectangle_mtd_mm(**raw)


def _pendulum(reading: Reading, settings: ReadingsSettings, reduced: Reduced) -> None:
    if len(reading.keys() & {"swings", "bpn", "bpn20"}) > 1:
        raise CannotAnalyse("two_forms", "Give only one of swings, a BPN and a BPN20.")
    if "bpn20" in reading:
        reduced.values["bpn20"] = reduction.checked_bpn(reading["bpn20"])
    elif "bpn" in reading:
        _correct(reduction.checked_bpn(reading["bpn"]), reading, settings, reduced)
    elif swings := reading.get("swings"):
        bpn = reduction.pendulum_bpn(swings, settings.swing_count, settings.swing_tolerance_bpn)
        reduced.raw["swings"] = swings
        _correct(bpn, reading, settings, reduced)


def _correct(bpn: float, reading: Reading, settings: ReadingsSettings, reduced: Reduced) -> None:
    reduced.values["bpn"] = bpn
    reduced.settings = settings.model_dump(mode="json", include=PENDULUM_SETTINGS)
    temperature_c = reading.get("temperature_c")
    if temperature_c is not None:
        reduced.raw["temperature_c"] = temperature_c
    bpn20 = reduction.bpn_at_20c(bpn, temperature_c, settings.temperature_table)
    if bpn20 is not None:
        reduced.values["bpn20"] = bpn20
