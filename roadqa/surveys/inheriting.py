"""Gives each test the layer, mix and laying date of what lay at its place on its date."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from typing import Any

from django.db.models import F, Max, Min, Q, QuerySet

from roadqa.projects.layer_names import layer_named
from roadqa.projects.models import Layer, Site
from roadqa.results.bulk import in_batches
from roadqa.results.models import Measurement, Test
from roadqa.results.surfaces import take_surfaces
from roadqa.surveys.asbuilt import Lying, SiteWorks, mixes_of, works_of
from roadqa.surveys.models import ConfirmedSurvey, WorksVersion

# A run that strays a little onto the next surface is still a test of this one.
MOST_OF_A_RUN = 0.95
Span = tuple[float, float]


def follow_tests(project_id: int, test_ids: Collection[int]) -> list[Test]:
    """Runs whenever tests change. A survey among them changes what lies under the others."""
    changed = []
    for batch in in_batches(list(test_ids)):
        changed += _inherit(Test.objects.filter(pk__in=batch))
        changed += _follow_surveys(project_id, batch)
    return changed


def inherit_on_sites(site_ids: Collection[int]) -> list[Test]:
    """Returns the tests that changed, to be announced."""
    return _inherit(Test.objects.filter(site__in=site_ids))


def _follow_surveys(project_id: int, test_ids: Sequence[int]) -> list[Test]:
    surveys = ConfirmedSurvey.objects.filter(test__in=test_ids, is_replaced=False)
    site_ids = set(surveys.values_list("lane__carriageway__site", flat=True))
    if not site_ids:
        return []
    redated = surveys.filter(test__tested_on__isnull=False).exclude(
        surveyed_on=F("test__tested_on")
    )
    for pk, date in redated.values_list("pk", "test__tested_on"):
        ConfirmedSurvey.objects.filter(pk=pk).update(surveyed_on=date)
    WorksVersion.renew(project_id)
    return inherit_on_sites(site_ids)


def _inherit(chosen: QuerySet[Test]) -> list[Test]:
    could_inherit = Q(site__in=Layer.objects.values("site"), tested_on__isnull=False)
    tests = list(chosen.filter(could_inherit | ~Q(inherited={})))
    if not tests:
        return []
    sites = Site.objects.filter(pk__in={test.site_id for test in tests if test.site_id})
    works = {each.site.pk: each for each in works_of(sites)}
    lying = {pk: cache(each.lying) for pk, each in works.items()}
    first_days = {pk: _first_day(each) for pk, each in works.items()}
    dated = [
        test
        for test in tests
        if test.site_id
        and test.tested_on
        and test.tested_on.toordinal() >= first_days[test.site_id]
    ]
    spans, surfaces = _spans(dated), {}
    for test in dated:
        if test.site_id and test.pk in spans:
            found = _under(test, spans[test.pk], works[test.site_id], lying[test.site_id])
            surfaces[test.pk] = _surface(found)
            if test.lane_id and test.shape != Test.Shape.POINT:
                surfaces[test.pk]["mixes"] = mixes_of(each for each, _ in found)
    return take_surfaces(tests, surfaces)


def _first_day(works: SiteWorks) -> float:
    evidence: list[Any] = [*works.records.values(), *works.sightings.values()]
    return min((each.day for in_lane in evidence for each in in_lane), default=float("inf"))


def _spans(tests: Sequence[Test]) -> dict[int, Span]:
    spans = {}
    for test in tests:
        if test.shape == Test.Shape.POINT and test.distance_m is not None:
            spans[test.pk] = test.distance_m, test.distance_m
    for batch in in_batches([test for test in tests if test.shape != Test.Shape.POINT]):
        placed = Measurement.objects.filter(analysis__in=[test.analysis_id for test in batch])
        ends = placed.exclude(from_m=None).values_list("test").annotate(Min("from_m"), Max("to_m"))
        spans |= {pk: (from_m, to_m) for pk, from_m, to_m in ends}
    return spans


def _under(test: Test, span: Span, works: SiteWorks, lying: Any) -> list[tuple[Lying, float]]:
    """With how much of the test lies on each. A test with no lane lies on them all."""
    level = None
    if stated := test.stated("layer"):
        # A core may be of a layer that has since been covered.
        if (layer := layer_named(stated, works.layers)) is None:
            return []
        level = works.layers.index(layer)
    lanes = [test.lane_id] if test.lane_id in works.road.lanes else works.road.lanes
    on_span = partial(_on_span, span)
    return [hit for lane in lanes for hit in on_span(lying(lane, test.tested_on, level))]


def _on_span(span: Span, lane: list[Lying]) -> list[tuple[Lying, float]]:
    from_m, to_m = span
    if from_m == to_m:
        # At a joint, the layer that is there rather than the bare ground beside it.
        at = [each for each in lane if each.from_m <= from_m <= each.to_m]
        return [(each, 1.0) for each in sorted(at, key=lambda e: e.layer is not None)[-1:]]
    shares = ((each, min(each.to_m, to_m) - max(each.from_m, from_m)) for each in lane)
    return [(each, length_m) for each, length_m in shares if length_m > 0]


def _surface(found: list[tuple[Lying, float]]) -> dict[str, Any]:
    """Over several days' paving, the age is that of the youngest."""
    layer = _prevailing((each.layer, share) for each, share in found)
    if layer is None:
        return {}
    return {
        "layer": layer.name,
        "mix_id": _prevailing((each.mix_id, share) for each, share in found),
        "laid_on": max(each.laid_on for each, _ in found if each.layer == layer and each.laid_on),
    }


def _prevailing(shares: Iterable[tuple[Any, float]]) -> Any:
    totals: Any = Counter()
    for value, share in shares:
        totals[value] += share
    least = MOST_OF_A_RUN * totals.total()
    return next((value for value, total in totals.items() if total >= least), None)
