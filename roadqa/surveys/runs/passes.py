"""One pass of a survey: where it lies on the road, and which layers its steps suggest."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.following import place_route
from roadqa.projects.models import Lane, Layer, Project, Site, Source
from roadqa.projects.placing import distance_of
from roadqa.results.models import Submission, Test
from roadqa.surveys.asbuilt import SiteWorks, works_of
from roadqa.surveys.models import ConfirmedSurvey, SurveyEnd
from roadqa.surveys.runs.account import Account, Route, account_at
from workers.geometry.runs import LARGEST_ODOMETER_ERROR
from workers.layers.progress.evidence import FORMATION
from workers.layers.proposal import Crossing, Proposal, Stretch, propose
from workers.layers.proposal_route import Course, between_chainages, through_lost_fixes
from workers.layers.spec import FINDINGS

SHORTEST_PASS_M = 2.0


class Pass:
    def __init__(self, project: Project, test: Test):
        assert test.analysis
        self.project, self.test, self.analysis = project, test, test.analysis
        self.number = int(test.key.split()[-1])
        self.span_s = tuple(self.analysis.raw["span_s"])
        self.notes: list[str] = []

    @cached_property
    def account(self) -> Account:
        return account_at(self.project.pk, self.analysis.artefacts[FINDINGS])

    @cached_property
    def route(self) -> Route:
        return self.account.route(self.span_s)

    @property
    def has_track(self) -> bool:
        return bool(np.isfinite(self.route.lon).any())

    @property
    def is_by_chainage(self) -> bool:
        return self.test.source == Source.CHAINAGE or not self.has_track

    @cached_property
    def end_station_m(self) -> float | None:
        return SurveyEnd.objects.filter(test=self.test).values_list("station_m", flat=True).first()

    @cached_property
    def course(self) -> Course | None:
        if not (site := self.test.site):
            return None
        along_m = self._by_chainage(site) if self.is_by_chainage else self._by_track(site)
        if np.isnan(along_m).all() or np.nanmax(along_m) - np.nanmin(along_m) < SHORTEST_PASS_M:
            return None
        return Course(self.route.time_s, self.route.driven_m, along_m)

    def _by_track(self, site: Site) -> np.ndarray:
        route = self.route
        placed = place_route([site], route.lon, route.lat, self.account.accuracy_m)
        self.notes += [placed.note] if placed.note else []
        return through_lost_fixes(placed.route.distance_m, route.driven_m, np.isnan(route.lon))

    def _by_chainage(self, site: Site) -> np.ndarray:
        start_m, nowhere = self.test.distance_m, self.route.time_s * np.nan
        if start_m is None or self.end_station_m is None:
            return nowhere
        try:
            end_m = distance_of(site, self.end_station_m, start_m)
        except ValueError as error:
            self.notes.append(str(error))
            return nowhere
        self._check_length(abs(end_m - start_m))
        return between_chainages(self.route.driven_m, start_m, end_m).clip(0, site.length_m)

    def _check_length(self, length_m: float) -> None:
        driven_m = float(np.abs(self.route.driven_m - self.route.driven_m[0]).max())
        if not self.account.speed_source:
            self.notes.append("With no speed, steps are placed as if the robot held a steady one.")
        elif abs(driven_m - length_m) > LARGEST_ODOMETER_ERROR * length_m:
            length = shown(self.project, LENGTH)
            self.notes.append(
                f"The robot drove {length.text(driven_m)}, but the chainages are "
                f"{length.text(length_m)} apart. Check them, and the speed."
            )

    @cached_property
    def steps(self) -> list[dict]:
        """With `at_m`, the distance along the site, or None."""
        return [
            step | {"at_m": self.course.distance_at(step["time_s"]) if self.course else None}
            for step in self.account.steps_in(self.span_s)
        ]

    @cached_property
    def crossings(self) -> list[Crossing]:
        return self.course.crossings(self.steps) if self.course else []

    @cached_property
    def works(self) -> SiteWorks | None:
        site, lane = self.test.site, self.test.lane
        return works_of([site], lane, without=self.test)[0] if site and lane else None

    @property
    def layers(self) -> Sequence[Layer]:
        return self.works.layers if self.works else []

    @cached_property
    def lacks(self) -> str:
        """The first thing that is needed before layers can be proposed."""
        needs = {
            "place": self.course,
            "lane": self.test.lane,
            "date": self.test.tested_on,
            "stack": self.layers,
        }
        return next((name for name, given in needs.items() if not given), "")

    @property
    def settled(self) -> tuple[Course, SiteWorks, Lane, dt.date]:
        """For a pass that lacks nothing."""
        assert self.course
        assert self.works
        assert self.test.lane
        assert self.test.tested_on
        return self.course, self.works, self.test.lane, self.test.tested_on

    @cached_property
    def known(self) -> list[Stretch]:
        """Only what lay there by its own date, so that the order of uploading does not matter."""
        _, works, lane, date = self.settled
        levels = {layer: level for level, layer in enumerate(works.layers)}
        return [
            Stretch(each.from_m, each.to_m, levels[each.layer] if each.layer else FORMATION)
            for each in works.lying(lane.pk, date)
        ]

    @cached_property
    def proposal(self) -> Proposal:
        course, works, lane, _ = self.settled
        blind_m = course.blind_m(self.account.gaps_s)
        return propose(course.span_m, self.crossings, works.grid(lane.pk), self.known, blind_m)

    @cached_property
    def confirmation(self) -> ConfirmedSurvey | None:
        return self.test.confirmations.current().select_related("lane", "confirmed_by").first()


def passes_of(submission: Submission) -> list[Pass]:
    """Those of its latest analysis, retracted or not."""
    tests = submission.tests.exclude(analysis__state="superseded").filter(method="survey")
    tests = tests.select_related("analysis", "site", "lane__carriageway__site").order_by("pk")
    return [Pass(submission.project, test) for test in tests]
