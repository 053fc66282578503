"""What wants a second look: conflicts in the evidence, and steps that differ from the design."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from roadqa.projects.road import station_label
from roadqa.surveys.models import ConfirmedSurvey, PavingRecord, SurveyStep
from roadqa.surveys.progress.study import LaneWorks, Study
from workers.layers.progress.evidence import Doubt, Flag
from workers.layers.progress.heights import design_steps_mm, differs

ROWS_NAMED = 4
# A title, and a sentence about `layer` and `other`.
WORDING = {
    Doubt.OVERLAP: (
        "Overlap",
        "{layer} is recorded twice. Its length counts once. If it was relaid, mark it as rework. "
        "If these are pulls side by side, give the width of each.",
    ),
    Doubt.DISAGREEMENT: (
        "Record and survey disagree",
        "The survey found {layer} on top, where the paving record has {other}.",
    ),
    Doubt.UNRECORDED_REMOVAL: (
        "Layer gone",
        "The survey found {layer} on top, where an earlier one found {other}. No removal is "
        "recorded.",
    ),
    Doubt.NOTHING_BENEATH: (
        "Nothing beneath",
        "{layer} is recorded, but {other} under it is not, and so does not count.",
    ),
    Doubt.ALREADY_COVERED: (
        "Out of order",
        "{layer} is recorded after {other} had covered it. Check both dates.",
    ),
    Doubt.OUTSIDE_DESIGN: (
        "Outside the design",
        "Part of this {layer} lies in a gap of the stack or off the lane, and does not count.",
    ),
    Doubt.TOO_HEAVY: (
        "Too heavy",
        "This {layer} weighs over a quarter more than the design asks. Check its weight, width "
        "and ends.",
    ),
    Doubt.TOO_LIGHT: (
        "Too light",
        "This {layer} weighs over a quarter less than the design asks. Check its weight, width "
        "and ends.",
    ),
}


@dataclass(frozen=True)
class Query:
    kind: str
    title: str
    message: str
    date: dt.date
    site_id: int
    site: str
    lane_id: int
    lane: str
    from_m: float
    to_m: float
    chainage: str
    record_ids: list[int]


@dataclass(frozen=True)
class OddStep:
    test_id: int
    surveyed_on: dt.date
    site_id: int
    site: str
    lane_id: int
    lane: str
    distance_m: float
    chainage: str
    layer: str
    height_mm: float
    design_mm: float
    difference_mm: float


def flags_of(study: Study) -> list[tuple[LaneWorks, Flag]]:
    """The newest first."""
    found = [(lane, flag) for lane in study.lanes for flag in lane.history.flags(study.day)]
    return sorted(found, key=lambda pair: (-pair[1].day, pair[0].lane.pk, pair[1][:6]))


def query_of(lane: LaneWorks, flag: Flag) -> Query:
    site, (title, sentence) = lane.works.site, WORDING[flag.doubt]
    layer, other = (
        lane.works.layer_at(level) or "no layer" for level in (flag.level, flag.other_level)
    )
    return Query(
        kind=flag.doubt.value,
        title=title,
        message=sentence.format(layer=layer, other=other),
        date=dt.date.fromordinal(flag.day),
        from_m=flag.from_m,
        to_m=flag.to_m,
        chainage=" to ".join(station_label(site, end_m) for end_m in (flag.from_m, flag.to_m)),
        record_ids=list(flag.record_ids),
        **_named(lane),
    )


def with_records(study: Study, queries: list[Query]) -> list[tuple[Query, list[PavingRecord]]]:
    """Each with the first few of the paving record's rows behind it."""
    shown = [query.record_ids[:ROWS_NAMED] for query in queries]
    records = study.project.paving_records.select_related("lane", "layer")
    # The 0 keeps the page's count of queries the same, with rows or without.
    found = records.in_bulk({0, *(pk for ids in shown for pk in ids)})
    sites = {works.site.pk: works.site for works in study.works}
    for record in found.values():
        record.layer.site = sites[record.layer.site_id]
    rows = ([found[pk] for pk in ids if pk in found] for ids in shown)
    return list(zip(queries, rows, strict=True))


def odd_steps(study: Study) -> tuple[list[OddStep], int]:
    """Those that differ from the design, the newest first, and how many were compared."""
    by_lane, odd, compared = _measured_steps(study), [], 0
    for lane in study.lanes:
        steps = by_lane[lane.lane.pk]
        places = [(step.surveyed_on.toordinal(), step.distance_m) for step in steps]
        designs = design_steps_mm(lane.history.grid, lane.history.sightings, places)
        compared += sum(map(bool, designs))
        for step, design in zip(steps, designs, strict=True):
            if design and differs(step.height_mm, design[1]):
                odd.append(_odd_step(lane, step, *design))
    return sorted(odd, key=lambda each: (-each.surveyed_on.toordinal(), each.distance_m)), compared


class _Step(NamedTuple):
    test_id: int
    surveyed_on: dt.date
    distance_m: float
    height_mm: float


def _measured_steps(study: Study) -> dict[int, list[_Step]]:
    surveys = ConfirmedSurvey.objects.current().filter(project=study.project)
    stored = SurveyStep.objects.filter(survey__in=surveys.filter(surveyed_on__lte=study.on))
    names = "survey__lane", "survey__test", "survey__surveyed_on", "distance_m", "height_mm"
    by_lane = defaultdict(list)
    for lane_id, *values in stored.exclude(height_mm=None).values_list(*names):
        by_lane[lane_id].append(_Step._make(values))
    return by_lane


def _odd_step(lane: LaneWorks, step: _Step, level: int, design_mm: float) -> OddStep:
    return OddStep(
        chainage=station_label(lane.works.site, step.distance_m),
        layer=lane.works.layers[level].name,
        design_mm=design_mm,
        difference_mm=step.height_mm - design_mm,
        **step._asdict(),
        **_named(lane),
    )


def _named(lane: LaneWorks) -> dict[str, Any]:
    site = lane.works.site
    return {"site_id": site.pk, "site": site.name, "lane_id": lane.lane.pk, "lane": lane.lane.name}
