"""What wants a second look: conflicts in the evidence, and steps that differ from the design."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass

from roadqa.projects.road import station_label
from roadqa.surveys.models import ConfirmedSurvey, SurveyStep
from roadqa.surveys.progress.study import LaneWorks, Study
from workers.layers.progress.evidence import Doubt, Flag
from workers.layers.progress.heights import design_steps_mm, differs

# A title, and a sentence about `layer` and `other`.
WORDING = {
    Doubt.OVERLAP: (
        "Overlap",
        "{layer} is recorded twice. Its length counts once. If it was relaid, mark it as rework.",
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
        *(flag.doubt.value, title, sentence.format(layer=layer, other=other)),
        *(dt.date.fromordinal(flag.day), site.pk, site.name, lane.lane.pk, lane.lane.name),
        *(flag.from_m, flag.to_m),
        " to ".join(station_label(site, end_m) for end_m in (flag.from_m, flag.to_m)),
        list(flag.record_ids),
    )


def odd_steps(study: Study) -> tuple[list[OddStep], int]:
    """Those that differ from the design, the newest first, and how many were compared."""
    surveys = ConfirmedSurvey.objects.current().filter(
        project=study.project, surveyed_on__lte=study.on
    )
    about = {pk: rest for pk, *rest in surveys.values_list("pk", "lane", "surveyed_on", "test")}
    stored = SurveyStep.objects.filter(survey__in=list(about)).exclude(height_mm=None).order_by()
    by_lane = defaultdict(list)
    for survey, distance_m, height_mm in stored.values_list("survey", "distance_m", "height_mm"):
        lane_id, date, test_id = about[survey]
        by_lane[lane_id].append((date, distance_m, height_mm, test_id))
    odd, compared = [], 0
    for lane in study.lanes:
        steps, site = by_lane[lane.lane.pk], lane.works.site
        places = [(date.toordinal(), distance_m) for date, distance_m, *_ in steps]
        designs = design_steps_mm(lane.history.grid, lane.history.sightings, places)
        compared += sum(map(bool, designs))
        for (date, at_m, height_mm, test_id), design in zip(steps, designs, strict=True):
            if design and differs(height_mm, design[1]):
                where = site.pk, site.name, lane.lane.pk, lane.lane.name, at_m
                named = station_label(site, at_m), lane.works.layers[design[0]].name
                heights_mm = height_mm, design[1], height_mm - design[1]
                odd.append(OddStep(test_id, date, *where, *named, *heights_mm))
    return sorted(odd, key=lambda each: (-each.surveyed_on.toordinal(), each.distance_m)), compared
