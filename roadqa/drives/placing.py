"""Where a drive's segments lie now, which follows any move of its tests."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from roadqa.drives.models import Drive
from roadqa.drives.segments import Segment
from roadqa.projects.models import Site
from roadqa.results.locating import run_distances
from roadqa.results.models import Analysis, Submission, Test


@dataclass(frozen=True)
class PlacedLeg:
    """`ends_m` has each segment's start and end along the site's centreline."""

    test: Test
    site: Site
    segments: list[Segment]
    ends_m: np.ndarray


def legs_of(submission: Submission) -> list[Test]:
    """In the order driven, with any that are retracted."""
    tests = submission.tests.exclude(analysis__state=Analysis.State.SUPERSEDED)
    loaded = tests.select_related("analysis", "lane").prefetch_related("site")
    return sorted(loaded, key=lambda test: test.analysis.raw["start_s"] if test.analysis else 0)


def placed_legs(drive: Drive) -> Iterator[PlacedLeg]:
    by_leg = defaultdict(list)
    for segment in drive.segments:
        by_leg[segment.leg].append(segment)
    for test in legs_of(drive.submission):
        if test.site and test.is_current and (segments := by_leg[test.key]):
            with suppress(ValueError):
                ends_m = run_distances(test, np.array([it.run_m for it in segments]))
                on_site = np.abs(ends_m.mean(axis=1) / test.site.length_m - 0.5) <= 0.5
                kept = [it for it, is_on in zip(segments, on_site, strict=True) if is_on]
                yield PlacedLeg(test, test.site, kept, ends_m[on_site].clip(0, test.site.length_m))
