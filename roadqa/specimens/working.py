"""A reading as it was written down, and the steps from there to its result.

The results themselves come from the analysis. Nothing is worked out again here.
"""

from statistics import fmean
from typing import Any

from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.specimens.units import PLAIN, UNIT_SYSTEMS, Unit
from workers.texture.quantities import MTD
from workers.texture.readings import reduction

Steps = list[tuple[str, str]]
Numbers = dict[str, Any]


def sand_patch_steps(project: Project, raw: Numbers, values: Numbers) -> Steps:
    if "mtd_mm" not in values:
        return []
    units, depth = UNIT_SYSTEMS[project.units], shown(project, MTD).text(values["mtd_mm"])
    if "volume_ml" not in raw:
        return [("MTD", f"{depth}, given already reduced")]
    volume = ("Sand, V", units.volume.text(raw["volume_ml"]))
    if diameters_mm := raw.get("diameters_mm"):
        return [
            volume,
            ("Diameters", _listed(diameters_mm, units.size)),
            ("Their mean, D", units.size.text(fmean(diameters_mm))),
            ("MTD", f"4V / (πD²) = {depth}"),
        ]
    return [
        volume,
        ("Left over, V′", units.volume.text(raw.get("remaining_ml", 0))),
        ("Length, L", units.size.text(raw["length_mm"])),
        ("Width, W", units.size.text(raw["width_mm"])),
        ("MTD", f"(V − V′) / (L·W) = {depth}"),
    ]


def pendulum_steps(project: Project, raw: Numbers, values: Numbers, settings: Numbers) -> Steps:
    if "bpn" not in values:
        stated = values.get("bpn20")
        return [] if stated is None else [("BPN20", f"{stated:.1f}, given already corrected")]
    steps = [("BPN", f"{values['bpn']:.1f}, given already averaged")]
    if swings := raw.get("swings"):
        count = settings["swing_count"]
        which = f"last {count}" if len(swings) > count else count
        mean = f"Mean of the {which} swings = {values['bpn']:.1f}"
        steps = [("Swings", _listed(swings, PLAIN)), ("BPN", mean)]
    if "temperature_c" in raw:
        temperature = UNIT_SYSTEMS[project.units].temperature.text(raw["temperature_c"])
        steps.append(("Wet surface", temperature))
    return [*steps, ("BPN20", _correction(raw, values, settings))]


def _correction(raw: Numbers, values: Numbers, settings: Numbers) -> str:
    if "bpn20" not in values:
        return reduction.why_no_bpn20(raw.get("temperature_c"), settings["temperature_table"])
    bpn, bpn20 = values["bpn"], values["bpn20"]
    sign = "−" if bpn20 < bpn else "+"
    return f"{bpn:.1f} {sign} {abs(bpn20 - bpn):.1f} for temperature = {bpn20:.1f}"


def _listed(numbers: list[float], unit: Unit) -> str:
    return f"{', '.join(map(unit.number, numbers))} {unit.symbol}".strip()
