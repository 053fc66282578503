"""Everything that progress is worked out from, for a project or one site, on one date."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from roadqa.projects.models import Lane, Layer, Project, Site
from roadqa.projects.names import name_words
from roadqa.projects.road import sites_in
from roadqa.surveys.asbuilt import SiteWorks, levels_of, works_of
from roadqa.surveys.changes import today
from roadqa.surveys.colours import LayerKey, layer_colours
from roadqa.surveys.models import PlanRevision, WorkCalendar
from roadqa.web.prepared import prepared
from workers.layers.progress.history import History
from workers.layers.progress.schedule import Activity, Calendar


@dataclass(frozen=True)
class LaneWorks:
    works: SiteWorks
    lane: Lane
    history: History
    activities: list[Activity]


class Study:
    """`plan` is a revision's number. Without it, the one that held on the date is used."""

    def __init__(
        self,
        project: Project,
        site: Site | None = None,
        on: dt.date | None = None,
        since: dt.date | None = None,
        plan: int | None = None,
    ):
        self.project, self.site, self.plan = project, site, plan
        self.today = today(project)
        self.on = on or self.today
        self.day = self.on.toordinal()
        # The period runs from `since` to `on`, with both.
        self.since = min(since or self.on.replace(day=1), self.on)

    @cached_property
    def works(self) -> list[SiteWorks]:
        """Of the sites that have a stack."""
        sites = [self.site] if self.site else sites_in(self.project)
        return [each for each in works_of(sites) if each.layers]

    @cached_property
    def revisions(self) -> list[PlanRevision]:
        return _revisions.rows(self.project.pk)

    @cached_property
    def revision(self) -> PlanRevision | None:
        chosen = [each for each in self.revisions if each.number == self.plan]
        in_force = [each for each in self.revisions if (each.effective_on or self.on) <= self.on]
        return next(reversed(chosen or in_force), None)

    @cached_property
    def counting(self) -> WorkCalendar:
        return WorkCalendar.of(self.project)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.counting.weekdays, map(dt.date.fromisoformat, self.counting.holidays))

    @cached_property
    def colours(self) -> dict[LayerKey, str]:
        return layer_colours(Layer.objects.filter(site__project=self.project))

    def colour_of(self, layer: Layer) -> str:
        return self.colours.get(name_words(layer.name), "#888888")

    @cached_property
    def lanes(self) -> list[LaneWorks]:
        return list(self._lanes())

    def _lanes(self) -> Iterator[LaneWorks]:
        levels, activities = levels_of(self.works), defaultdict(list)
        names = ("lane", "layer", "from_m", "to_m", "start_on", "finish_on")
        rows = self.revision.items.values_list(*names) if self.revision else ()
        for lane, layer, from_m, to_m, start_on, finish_on in rows:
            if layer in levels:
                works, level = levels[layer]
                days = start_on.toordinal(), finish_on.toordinal()
                activities[lane].append(Activity(level, from_m, to_m, *days))
                works.cuts_m[lane] += from_m, to_m
        for works in self.works:
            for pk, lane in works.road.lanes.items():
                yield LaneWorks(works, lane, works.history(pk), activities[pk])


@prepared
def _revisions(project_id: int) -> QuerySet[PlanRevision]:
    return PlanRevision.objects.filter(project=project_id)
