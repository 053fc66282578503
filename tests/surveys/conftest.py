import datetime as dt
from functools import cached_property

import pytest

from roadqa.projects.models import Layer, LayerSection
from roadqa.projects.sites import create_site
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Test
from roadqa.results.recording import record_typed
from roadqa.surveys import paving, planning, stacks
from roadqa.surveys.confirming import record_survey_extents
from tests.fixtures.people import api_as
from tests.fixtures.roads import lane_named
from workers.contract import Outcome
from workers.geometry.stations import Stationing
from workers.methods import spec_named


def march(day):
    """3 March 2025 is a Monday."""
    return dt.date(2025, 3, day)


class Works:
    """1 km with no centreline: base 200 mm at 2.2 t/m³, binder 60 at 2.4, surface 40 at 2.5."""

    def __init__(self, project, user, name="Bypass", stationing=None):
        self.project, self.user = project, user
        self.site = create_site(project, name, stationing or Stationing(1000.0))
        self.left, self.right = (lane_named(self.site, name) for name in ("L1", "R1"))
        stack = [("Base", 200, 2.2), ("Binder course", 60, 2.4), ("Surface course", 40, 2.5)]
        self.base, self.binder, self.surface = (
            Layer.objects.create(
                site=self.site, name=name, order=order, thickness_mm=mm, density_t_m3=density
            )
            for order, (name, mm, density) in enumerate(stack, 1)
        )

    def test(self, on, at_m=100.0, **fields):
        place = {"source": "chainage", "station_m": at_m, "distance_m": at_m, "lane": self.right}
        test = Test(project=self.project, site=self.site, tested_on=on, **place | fields)
        values = {"mtd_mm": 1.0}
        finding = Finding("", "Test", Test.Shape.POINT, None, values, [Value("mtd_mm", 1.0)])
        analysed = Analysed(spec_named("readings"), Outcome(values), {})
        return Test.objects.get(pk=record_typed(test, self.user, analysed, finding).pk)

    def pave(self, day, layer, from_m, to_m, lanes=None, **fields):
        drafts = paving.drafts_of(
            layer, lanes or [self.right], from_m, to_m, date=march(day), **fields
        )
        paving.add_records(self.project, self.user, drafts)
        return drafts[0]

    def plan(self, layer, from_m, to_m, start, finish, lanes=None):
        dates = march(start), march(finish)
        drafts = planning.drafts_of(layer, lanes or [self.right], from_m, to_m, *dates)
        planning.change_plan(self.project, self.user, drafts)
        return drafts[0]

    def differ(self, layer, from_m, to_m, **fields):
        stacks.save_sections(
            self.site, [LayerSection(layer=layer)], from_m=from_m, to_m=to_m, **fields
        )

    @cached_property
    def api(self):
        return api_as(self.user)

    def url(self, address):
        return f"/api/v1/projects/{self.project.pk}/{address}"

    def get(self, address, **query):
        response = self.api.get(self.url(address), query)
        assert response.status_code == 200, response.content
        return response.json()

    def figures(self, day, **query):
        return self.get("progress/", on=march(day), **query)["total"]

    def flags(self):
        found = self.get("progress/checks/")["flags"]
        return [(each["kind"], each["from_m"], each["to_m"]) for each in found]

    def lengths(self, day):
        """In place, from the base up."""
        return [each["to_date"]["length_m"] for each in reversed(self.figures(day)["layers"])]

    def survey(self, on, *extents, steps=(), lane=None, test=None):
        test = test or self.test(on, 0.0)
        record_survey_extents(test, lane or self.right, on, extents, steps, self.user)
        return test


@pytest.fixture
def works(project, manager):
    return Works(project, manager)
