"""Later tests at a failed lot's places, which count only once they are linked as retests."""

import math

from django.db import transaction

from roadqa.acceptance.lots.counting import Spot
from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.models import Lot, NonConformance
from roadqa.acceptance.nonconformances.acts import link_retest
from roadqa.projects.access import Access
from roadqa.results.models import Test
from workers.refusals import Refusal

MOST_PROPOSED = 50


def likely_retests(lot: Lot) -> list[tuple[Test, Test]]:
    """Each counted spot test with the next one at its place, where that is of a later day."""
    pairs: dict[Test, Test] = {}
    spots = [each for each in judge([lot])[0].limits if not each.limit.averaging_m]
    used = lot.project.tests.filter(pk__in={use.test_id for each in spots for use in each.uses})
    tests = list(used.select_related("analysis").order_by("tested_on", "pk"))
    for found in spots:
        reasons = {use.test_id: use.reason for use in found.uses}
        firsts = [it for it in tests if reasons.get(it.pk) == ""]
        for later in (it for it in tests if reasons.get(it.pk) == "repeat" and not it.retest_of_id):
            own = [first for first in firsts if _repeats(later, first)]
            if len(own) == 1:
                pairs.setdefault(own[0], later)
    return list(pairs.items())[:MOST_PROPOSED]


@transaction.atomic
def link_likely(access: Access, case: NonConformance, retests: list[Test]) -> None:
    firsts = {later: first for first, later in likely_retests(case.lot)}
    for retest in retests:
        if retest not in firsts:
            raise Refusal("bad_retest", f"{retest} has changed meanwhile. Look at the list again.")
        link_retest(access, case, firsts[retest], retest)


def _repeats(later: Test, first: Test) -> bool:
    is_later = bool(later.tested_on and first.tested_on and later.tested_on > first.tested_on)
    return is_later and _spot(later).is_at(_spot(first))


def _spot(test: Test) -> Spot:
    at_mm = round((test.distance_m or 0) * 1000)
    offset_mm = math.nan if test.offset_m is None else test.offset_m * 1000
    return Spot(test.pk, test.test_point_id or 0, test.lane_id or 0, at_mm, at_mm, offset_mm)
