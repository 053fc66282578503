"""What lay on a site on any date, from its paving record and its confirmed surveys."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from roadqa.projects.models import Lane, Layer, LayerSection, Site
from roadqa.projects.road import Road, road_of
from roadqa.results.models import Test
from roadqa.results.surfaces import MixStretch
from roadqa.surveys.models import ConfirmedSurvey, PavingRecord, SurveyExtent
from roadqa.web.prepared import prepared
from workers.layers.progress.design import Grid, LayerDesign, Section
from workers.layers.progress.evidence import FORMATION, Record, Sighting
from workers.layers.progress.history import History

SECTION_FIELDS = tuple(each.name for each in fields(Section))


@dataclass(frozen=True)
class Lying:
    """A stretch of a lane and what is on top. `layer` is None where no layer is known to lie."""

    from_m: float
    to_m: float
    layer: Layer | None
    mix_id: int | None
    # From the paving record, or else the date on which a survey first found it.
    laid_on: dt.date | None
    is_recorded: bool


@dataclass
class SiteWorks:
    """A site's design and evidence, by lane id. Levels count `layers` from 0."""

    site: Site
    layers: list[Layer] = field(default_factory=list)
    designs: list[LayerDesign] = field(default_factory=list)
    records: dict[int, list[Record]] = field(default_factory=lambda: defaultdict(list))
    sightings: dict[int, list[Sighting]] = field(default_factory=lambda: defaultdict(list))
    # Further places at which a lane's grid must be cut. Fill it before asking for a history.
    cuts_m: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    _histories: dict[int, History] = field(default_factory=dict)

    @cached_property
    def road(self) -> Road:
        return road_of(self.site)

    def grid(self, lane_id: int, cuts_m: Sequence[float] = ()) -> Grid:
        return Grid(self.road.cross_section, lane_id, self.designs, cuts_m)

    def history(self, lane_id: int) -> History:
        if lane_id not in self._histories:
            records, sightings = self.records[lane_id], self.sightings[lane_id]
            spans: list[Record | Sighting] = [*records, *sightings]
            ends_m = [end_m for each in spans for end_m in (each.from_m, each.to_m)]
            grid = self.grid(lane_id, ends_m + self.cuts_m[lane_id])
            self._histories[lane_id] = History(grid, records, sightings)
        return self._histories[lane_id]

    def layer_at(self, level: int) -> Layer | None:
        return None if level == FORMATION else self.layers[level]

    def lying(self, lane_id: int, on_date: dt.date, level: int | None = None) -> list[Lying]:
        return [
            Lying(
                *(each.from_m, each.to_m, self.layer_at(each.level), each.mix_id or None),
                *(dt.date.fromordinal(each.day) if each.day else None, each.is_recorded),
            )
            for each in self.history(lane_id).stretches(on_date.toordinal(), level)
        ]


# A layer's id to its site's works and its level.
Levels = Mapping[int, tuple[SiteWorks, int]]


def layers_at(site: Site, lane: Lane, on_date: dt.date, without: Test | None = None) -> list[Lying]:
    """The whole lane in order, at the end of that date. `without` leaves one survey out."""
    return works_of([site], lane, without)[0].lying(lane.pk, on_date)


def mixes_on_top(site: Site, lane: Lane, on_date: dt.date) -> list[MixStretch]:
    return mixes_of(layers_at(site, lane, on_date))


def mixes_of(lying: Iterable[Lying]) -> list[MixStretch]:
    merged: list[MixStretch] = []
    for each in lying:
        if merged and (merged[-1].to_m, merged[-1].mix_id) == (each.from_m, each.mix_id):
            merged[-1] = merged[-1]._replace(to_m=each.to_m)
        elif each.mix_id:
            merged.append(MixStretch(each.from_m, each.to_m, each.mix_id))
    return merged


def designs_of(sites: Iterable[Site]) -> list[SiteWorks]:
    """The stacks alone, with no evidence."""
    works = {site.pk: SiteWorks(site) for site in sites}
    sections = defaultdict(list)
    for layer_id, *values in _sections.rows(*works):
        sections[layer_id].append(Section(*values))
    for layer in _layers.rows(*works):
        each = works[layer.site_id]
        layer.site = each.site
        each.layers.append(layer)
        stated = layer.thickness_mm, layer.density_t_m3, layer.extra_width_m, layer.mix_id
        each.designs.append(LayerDesign(*stated, sections[layer.pk]))
    return list(works.values())


@prepared
def _sections(*site_ids: int) -> QuerySet[LayerSection, Any]:
    sections = LayerSection.objects.filter(layer__site__in=site_ids)
    return sections.values_list("layer", *SECTION_FIELDS)


@prepared
def _layers(*site_ids: int) -> QuerySet[Layer]:
    return Layer.objects.filter(site__in=site_ids)


def works_of(
    sites: Iterable[Site], lane: Lane | None = None, without: Test | None = None
) -> list[SiteWorks]:
    works = designs_of(sites)
    if levels := levels_of(works):
        chosen = Q(lane=lane) if lane else Q()
        _add_records(levels, chosen)
        _add_sightings(works, levels, chosen & (~Q(test=without) if without else Q()))
    return works


def levels_of(works: Iterable[SiteWorks]) -> Levels:
    return {layer.pk: (each, level) for each in works for level, layer in enumerate(each.layers)}


def _add_records(levels: Levels, chosen: Q) -> None:
    records = PavingRecord.objects.current().filter(chosen, layer__in=list(levels)).order_by()
    names = ("lane", "layer", "date", "work", "from_m", "to_m", "width_m", "tonnes", "mix", "pk")
    for lane, layer, date, work, from_m, to_m, width_m, tonnes, mix, pk in records.values_list(
        *names
    ):
        works, level = levels[layer]
        amounts = width_m or 0.0, tonnes or 0.0, mix or 0
        works.records[lane].append(
            Record(date.toordinal(), level, work, from_m, to_m, *amounts, pk)
        )


def _add_sightings(works: list[SiteWorks], levels: Levels, chosen: Q) -> None:
    by_site = {each.site.pk: each for each in works}
    stored = ConfirmedSurvey.objects.current().filter(chosen, lane__carriageway__site__in=by_site)
    rows = stored.values_list("pk", "lane__carriageway__site", "lane", "surveyed_on")
    surveys = {pk: (by_site[site].sightings[lane], on.toordinal()) for pk, site, lane, on in rows}
    extents = SurveyExtent.objects.filter(survey__in=list(surveys)).order_by()
    for survey, layer, from_m, to_m in extents.values_list("survey", "layer", "from_m", "to_m"):
        sightings, day = surveys[survey]
        sightings.append(Sighting(day, levels[layer][1] if layer else FORMATION, from_m, to_m))
