"""The evidence of robot surveys and acoustic drives."""

import json
from typing import Any

import numpy as np

from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.acceptance.reports.pdf.wording import tone_of
from roadqa.projects.road import station_label
from roadqa.results.records.facts import date_label
from roadqa.surveys.runs.account import account_at
from roadqa.surveys.units import units_of
from workers.contract import Basis
from workers.formats.pdf.document import Block, Paragraph, Picture, Pictures, Table
from workers.formats.pdf.plots import Axis, Plot
from workers.layers.spec import FINDINGS, TRACES

STEP_COLOUR, DOUBT_COLOUR = "#e69f00", "#9aa3ad"
MOST_BUCKETS = 700


def survey(exhibit: Exhibit) -> list[Block]:
    traces, span_s = json.loads(exhibit.file(TRACES)), exhibit.analysis.raw["span_s"]
    steps = account_at(exhibit.project.pk, exhibit.analysis.artefacts[FINDINGS]).steps_in(span_s)
    blocks: list[Block] = [Pictures([_pitch(traces, span_s, steps)])]
    return blocks + ([_steps(exhibit, steps)] if steps else []) + _confirmed(exhibit)


def drive(exhibit: Exhibit) -> list[Block]:
    trace = json.loads(exhibit.file("trace.json"))
    levels, time = trace["levels"], Axis("Time in the recording (s)", 0, trace["duration_s"])
    unit = "dBFS" if trace["level"]["name"].endswith("dbfs") else "dB"
    plot = Plot(time, Axis.over(f"LAeq ({unit})", levels))
    plot.line(*_thinned((np.arange(len(levels)) + 0.5) * trace["step_s"], levels), width=0.2)
    return [Pictures([plot.picture("The A-weighted level of the whole recording, as measured.")])]


def _thinned(time_s: np.ndarray, values: Any) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest of each bucket, so that no peak is lost."""
    known = np.array(values, dtype=float)
    if len(known) <= 2 * MOST_BUCKETS:
        return time_s, known
    firsts = np.arange(0, len(known), len(known) // MOST_BUCKETS)
    ends = np.column_stack([np.fmin.reduceat(known, firsts), np.fmax.reduceat(known, firsts)])
    return np.repeat(time_s[firsts], 2), ends.ravel()


def _pitch(traces: dict[str, Any], span_s: list[float], steps: list[dict[str, Any]]) -> Picture:
    time_s, pitch = (np.array(traces[name], dtype=float) for name in ("time_s", "pitch_deg"))
    inside = (time_s >= span_s[0]) & (time_s <= span_s[1])
    plot = Plot(Axis("Time (s)", span_s[0], span_s[1]), Axis.over("Pitch (°)", pitch[inside]))
    for step in steps:
        label, colour = ("Doubtful", DOUBT_COLOUR) if step["doubt"] else ("Step", STEP_COLOUR)
        plot.line(step["time_s"], [plot.y.low, plot.y.high], colour, 1.2)
        plot.key(label, colour)
    plot.line(*_thinned(time_s[inside], pitch[inside]), width=0.15)
    return plot.picture("The robot's pitch over this pass, as measured.")


def _steps(exhibit: Exhibit, steps: list[dict[str, Any]]) -> Table:
    height = units_of(exhibit.project)["thickness"]
    bases = [Basis.INDICATIVE if it["found_by"] == "model" else Basis.MEASURED for it in steps]
    rows = [
        (
            *(f"{step['time_s']:.1f}", step["direction"].capitalize()),
            height.text(step["step_mm"]) or "Not measured",
            *(f"Not counted. {step['doubt']}" if step["doubt"] else "", basis.value),
        )
        for step, basis in zip(steps, bases, strict=True)
    ]
    headings = ("Time (s)", "Step", "Height", "Doubt", "Basis")
    return Table(headings, rows, (0, 2), (3,), list(map(tone_of, bases)))


def _confirmed(exhibit: Exhibit) -> list[Block]:
    confirmed = exhibit.test.confirmations.filter(is_replaced=False).first()
    if confirmed is None:
        return [Paragraph("Nobody has confirmed its layers, so it does not count as progress.")]
    site = confirmed.lane.carriageway.site
    rows = [
        (
            *(str(extent.layer or "Formation"), str(confirmed.lane)),
            *(station_label(site, extent.from_m), station_label(site, extent.to_m), "measured"),
        )
        for extent in confirmed.extents.select_related("layer")
    ]
    who = confirmed.confirmed_by or "a former user"
    return [
        Paragraph(f"Layers on {date_label(confirmed.surveyed_on)}, as confirmed by {who}:"),
        Table(("Layer on top", "Lane", "From", "To", "Basis"), rows, (2, 3)),
    ]
