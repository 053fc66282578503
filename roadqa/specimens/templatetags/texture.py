"""What the evidence of texture and friction tests shows beside its plots."""

from dataclasses import asdict, replace
from typing import Any

from django import template

from roadqa.projects.display import LENGTH, Shown, shown
from roadqa.projects.models import Project
from roadqa.results.models import Analysis
from roadqa.specimens.working import Steps, pendulum_steps, sand_patch_steps
from workers.texture.quantities import MPD

register = template.Library()

REPORTING_LENGTHS_M = (0.1, 1, 10, 20, 100)
# 10, 25, 100 and 528 ft.
US_REPORTING_LENGTHS_M = (3.048, 7.62, 30.48, 160.9344)
# Past this, a length is too fine to be worth a button: the run's page would be slow to draw.
MOST_LENGTHS = 50_000


@register.simple_tag
def working(project: Project, analysis: Analysis) -> list[tuple[str, Steps]]:
    raw, values = analysis.raw, analysis.values
    parts = [
        ("Sand patch", sand_patch_steps(project, raw, values)),
        ("Pendulum", pendulum_steps(project, raw, values, analysis.settings)),
    ]
    return [(title, steps) for title, steps in parts if steps]


@register.simple_tag
def depth_shown(project: Project) -> Shown:
    return shown(project, MPD)


@register.simple_tag
def depth_look(project: Project) -> dict[str, Any]:
    return asdict(shown(project, MPD))


@register.simple_tag
def run_facts(project: Project, analysis: Analysis) -> Steps:
    values, fine = analysis.values, shown(project, replace(MPD, decimals=3))
    facts = [
        ("Length analysed", shown(project, LENGTH).text(values["length_m"])),
        ("Valid segments", f"{100 * values['valid_share']:.1f} % of {values['segment_count']:,}"),
        ("Drop-outs", f"{100 * values['dropout_share']:.1f} %"),
        ("Spikes", f"{100 * values['spike_share']:.1f} %"),
        ("Sample spacing", fine.text(values["spacing_mm"])),
        ("Standard error of MPD", fine.text(values.get("uncertainty_mm"))),
    ]
    return [(label, text) for label, text in facts if text]


@register.simple_tag
def reporting_length(project: Project, length_m: float) -> str:
    look = shown(project, LENGTH)
    return f"{round(length_m * look.factor, 1):g} {look.unit}"


@register.simple_tag
def reporting_lengths(project: Project, analysis: Analysis) -> list[dict[str, Any]]:
    """The lengths that would divide this run, beside the one in use."""
    used_m, run_m = analysis.settings["reporting_length_m"], analysis.values["length_m"]
    offered_m = US_REPORTING_LENGTHS_M if project.units == Project.Units.US else REPORTING_LENGTHS_M
    fitting_m = [each for each in offered_m if run_m / MOST_LENGTHS <= each < run_m]
    return [
        {
            "label": reporting_length(project, each),
            "is_used": each == used_m,
            "settings": {"reporting_length_m": each},
        }
        for each in sorted({*fitting_m, used_m})
    ]
