"""Which tests may be of one piece of pavement, so that no model is tested on what it learnt."""

from collections.abc import Sequence

import numpy as np

from roadqa.results.describing import SAME_POINT_M
from roadqa.results.models import Test

EARTH_RADIUS_M = 6_371_000
# Far longer than any road, so that sites lie well apart.
SITE_STRIDE_M = 1e8


def spots_of(tests: Sequence[Test]) -> dict[int, int]:
    """By test, the first test of its spot.

    Tests share a spot if they share a test point, or if one has none and lies near the other.
    """
    # SciPy would add a sixth to the start of every command.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    firsts: dict[int, int] = {}
    links = [
        (number, firsts.setdefault(test.test_point_id, number) if test.test_point_id else number)
        for number, test in enumerate(tests)
    ]
    if not links:
        return {}
    ends = tuple(np.transpose([*links, *_near(tests)]))
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(len(tests), len(tests)))
    labels = connected_components(graph, directed=False)[1].tolist()
    leaders: dict[int, int] = {}
    return {it.pk: leaders.setdefault(spot, it.pk) for it, spot in zip(tests, labels, strict=True)}


def _near(tests: Sequence[Test]) -> list[tuple[int, int]]:
    from scipy.spatial import KDTree

    places = {number: at for number, test in enumerate(tests) if (at := _position_m(test))}
    numbers = list(places)
    close = KDTree(list(places.values())).query_pairs(SAME_POINT_M) if places else ()
    pairs = [(numbers[one], numbers[other]) for one, other in close]
    return [pair for pair in pairs if not all(tests[number].test_point_id for number in pair)]


def _position_m(test: Test) -> tuple[float, ...] | None:
    if test.lon is not None and test.lat is not None:
        lon, lat = np.radians([test.lon, test.lat])
        way = (np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat))
        return tuple(EARTH_RADIUS_M * part for part in way)
    if test.site_id and test.distance_m is not None:
        return test.site_id * SITE_STRIDE_M, test.distance_m, test.offset_m or 0.0
    return None
