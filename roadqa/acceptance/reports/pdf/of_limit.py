"""One limit in a lot report: its rule, its checks, and every value that counted or did not."""

import datetime as dt
from collections.abc import Mapping

from roadqa.acceptance.lots.verdicts import Counted, LimitVerdict, Stretch, Use
from roadqa.acceptance.models import Limit, Lot, Outcome
from roadqa.acceptance.reports.pdf.chainage import chainage_axis
from roadqa.acceptance.reports.pdf.wording import DECIDES_NOTHING
from roadqa.acceptance.specifications import wording
from roadqa.acceptance.specifications.methods import method_label
from roadqa.results.records.facts import date_label
from workers.contract import Basis
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Pictures, Table, Tone
from workers.formats.pdf.plots import Axis, Plot
from workers.formats.pdf.sketch import BLUE, SOFT

TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "not_enough": "warn"}
RED, AMBER = "#c0392b", "#e69f00"
# Each state of a value: its words, colour and tone.
STATES: dict[str, tuple[str, str, Tone]] = {
    "within": ("Within", BLUE, ""),
    "close": ("Close to the limit", AMBER, "warn"),
    "doubtful": ("Too close to call", AMBER, "warn"),
    "outside": ("Outside", RED, "bad"),
}
VALUES = ("Chainage", "Lane", "Test", "Tested on", "Value", "Single-value limit", "Basis")
LEFT_OUT = ("Test", "Method", "Tested on", "Values", "Mean", "Basis", "Why it was left out")


def section_of(lot: Lot, verdict: LimitVerdict) -> list[Block]:
    limit = verdict.limit
    checks = [(*check[:3], _outcome(check.outcome)) for check in verdict.checks]
    tones = [TONES.get(check.outcome, "") for check in verdict.checks]
    blocks: list[Block] = [
        Heading(f"Limit {limit.number}: {limit}"),
        Paragraph(f"{_outcome(verdict.outcome)}. {verdict.sentence}", TONES[verdict.outcome]),
        _rule(lot, verdict),
        Table(("Check", "Required", "Found", "Outcome"), checks, wide=(1, 2), tones=tones),
    ]
    if values := verdict.values:
        uses = {use.test_id: use for use in verdict.counted}
        blocks += [_chart(lot, verdict, values), Heading("Every value that counted", 2)]
        blocks.append(_values(lot, limit, values, uses))
    return blocks + _left_out(verdict)


def day_of(use: Use) -> str:
    return date_label(dt.date.fromisoformat(use.tested_on)) if use.tested_on else "No date"


def _outcome(outcome: str) -> str:
    return str(dict(Outcome.choices).get(outcome, outcome))


def _rule(lot: Lot, verdict: LimitVerdict) -> Facts:
    limit = verdict.limit
    figures = {
        "n": f"{verdict.n:,}",
        "mean": limit.text(verdict.mean),
        "standard deviation": limit.fine_text(verdict.sd),
        "least": limit.text(verdict.least),
        "greatest": limit.text(verdict.greatest),
    }
    facts = [
        ("Clause or source", limit.source),
        ("Applies to", f"{limit.label}. {wording.scope(limit)}."),
        ("Requirements", ". ".join(wording.requirements(limit, lot.project)) + "."),
        ("What counts", ". ".join(wording.what_counts(limit)) + "."),
        ("Decision rule", wording.decision_rule(limit)),
        ("Counted values", "; ".join(f"{name} {it}" for name, it in figures.items() if it)),
        ("Untested", _stretches(lot, verdict.untested)),
        ("Worth a reference test", _stretches(lot, verdict.pointers)),
    ]
    return Facts([(label, text) for label, text in facts if text], 1)


def _stretches(lot: Lot, stretches: list[Stretch]) -> str:
    return "; ".join(f"{it.lane} {lot.span_text(it.from_m, it.to_m)}".strip() for it in stretches)


def _chart(lot: Lot, verdict: LimitVerdict, values: list[Counted]) -> Pictures:
    limit, ends_m = verdict.limit, (lot.from_m, lot.to_m)
    lines = {
        ("Single-value limit", RED): (limit.least, limit.greatest),
        ("Limit on the mean", "#009e73"): (limit.mean_least, limit.mean_greatest),
        ("Limit for percent within", "#cc79a7"): (limit.pwl_lower, limit.pwl_upper),
        ("Lot mean", SOFT): (verdict.mean,),
    }
    levels = [
        (key, it * limit.factor) for key, own in lines.items() for it in own if it is not None
    ]
    heights = [value.value * limit.factor for value in values]
    label = f"{limit.label} ({limit.unit})".removesuffix(" ()")
    up = Axis.over(label, heights, [level for _, level in levels], margin=0.15)
    plot = Plot(chainage_axis(lot.site, *ends_m), up, height_mm=50)
    for (name, colour), level in levels:
        plot.line(ends_m, level, colour, dash=0 if colour == SOFT else 1.4)
        plot.key(name, colour)
    for value, height in zip(values, heights, strict=True):
        colour = STATES[value.state][1]
        if value.to_m > value.from_m:
            plot.line((value.from_m, value.to_m), height, colour, 0.7)
        else:
            plot.dot(value.from_m, height, colour)
    return Pictures([plot.picture("The values that counted, before rounding, against the limits.")])


def _values(lot: Lot, limit: Limit, values: list[Counted], uses: Mapping[int, Use]) -> Table:
    has_bound = (limit.least, limit.greatest) != (None, None)
    rows = [
        (
            *(lot.span_text(it.from_m, it.to_m), f"{it.lane} {it.wheel_path}".strip()),
            *(uses[it.test_id].name, day_of(uses[it.test_id]), limit.text(it.value)),
            *(STATES[it.state][0] if has_bound else "None set", uses[it.test_id].basis),
        )
        for it in values
    ]
    return Table(VALUES, rows, (4,), (2,), [STATES[it.state][2] for it in values])


def _left_out(verdict: LimitVerdict) -> list[Block]:
    heading = Heading("Left out, and why", 2)
    rows = [
        (
            *(use.name, method_label(use.method), day_of(use), f"{use.measurements:,}"),
            *(verdict.limit.text(use.mean), use.basis, use.why),
        )
        for use in verdict.left_out
    ]
    if not rows:
        return [heading, Paragraph("No result in this lot was left out.")]
    is_any_indicative = any(use.basis == Basis.INDICATIVE for use in verdict.left_out)
    note: list[Block] = [Paragraph(DECIDES_NOTHING, "muted")] if is_any_indicative else []
    return [heading, Table(LEFT_OUT, rows, (3, 4), (0, 1, 6)), *note]
