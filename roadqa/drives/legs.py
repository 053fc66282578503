"""Cuts a drive into legs, each along one site in one direction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from roadqa.drives.segments import Segment
from roadqa.projects.following import place_route
from roadqa.projects.models import Direction, Site
from workers.contract import Row

# A segment that gains less chainage than this share of its length is crossing the site.
LEAST_SHARE_ALONG = 0.6
FEWEST_SEGMENTS = 2
# A leg goes on over a lost fix, but not back over road that it has covered.
MOST_OVERLAP_M = 5.0


@dataclass
class Leg:
    """`place` holds the details of its start. Each of `ends_m` is a segment's from and to."""

    key: str
    place: dict[str, Any]
    segments: list[Segment] = field(default_factory=list)
    ends_m: list[tuple[float, float]] = field(default_factory=list)
    site: Site | None = None
    # -1 where `ends_m` fall as it goes.
    sign: int = 1
    # What `ends_m` read at `place`.
    origin_m: float = 0.0

    def mark_segments(self) -> None:
        for segment, ends_m in zip(self.segments, self.ends_m, strict=True):
            segment.leg = self.key
            segment.run_m = [self.sign * (end_m - self.origin_m) for end_m in ends_m]


def legs_on_sites(segments: Sequence[Segment], sites: Sequence[Site]) -> list[Leg]:
    legs: list[Leg] = []
    for segment, site, from_m, to_m in _along_sites(segments, sites):
        sign = 1 if to_m > from_m else -1
        if not (legs and _goes_on(legs[-1], site, sign, from_m)):
            fix = {"longitude": segment.start_lon, "latitude": segment.start_lat}
            place = fix | {"site": site.name, "direction": _direction(sign)}
            legs.append(Leg("", place, site=site, sign=sign, origin_m=from_m))
        legs[-1].segments.append(segment)
        legs[-1].ends_m.append((from_m, to_m))
    return [leg for leg in legs if len(leg.segments) >= FEWEST_SEGMENTS]


def whole_leg(segments: Sequence[Segment], sites: Sequence[Site], first: Row) -> Leg:
    """For a drive that its track puts on no site. `first` is its first row."""
    leg = Leg("whole", _fix_off(segments, sites))
    start_m, end_m = first.get("start_chainage_m"), first.get("end_chainage_m")
    if start_m is not None and end_m is not None:
        direction = _direction(1 if end_m >= start_m else -1)
        leg = Leg(f"from {start_m:.2f} {direction}", {"station_m": start_m, "direction": direction})
    for segment in segments:
        if segment.start_m is not None and segment.end_m is not None:
            leg.segments.append(segment)
            leg.ends_m.append((segment.start_m, segment.end_m))
    return leg


def _fix_off(segments: Sequence[Segment], sites: Sequence[Site]) -> dict[str, Any]:
    """Its first fix on no site, so that it is not taken for a run along one that it crosses."""
    if fixes := [(it.start_lon, it.start_lat) for it in segments if it.start_lon is not None]:
        placed = place_route(sites, *np.array(fixes, float).T)
        for index, (lon, lat) in enumerate(fixes):
            if placed.site_at(index) is None:
                return {"longitude": lon, "latitude": lat}
    return {}


def _along_sites(
    segments: Sequence[Segment], sites: Sequence[Site]
) -> Iterator[tuple[Segment, Site, float, float]]:
    fixes = [(it.start_lon, it.start_lat, it.end_lon, it.end_lat) for it in segments]
    lon, lat = np.array(fixes, float).reshape(-1, 2).T
    if np.isnan(lon).all():
        return
    placed = place_route(sites, lon, lat)
    ends_m = placed.route.distance_m.reshape(-1, 2).tolist()
    for index, (segment, (from_m, to_m)) in enumerate(zip(segments, ends_m, strict=True)):
        site, length_m = placed.site_at(2 * index), (segment.end_m or 0) - (segment.start_m or 0)
        is_along = 0 < LEAST_SHARE_ALONG * length_m <= abs(to_m - from_m) <= 2 * length_m
        if site and is_along and site == placed.site_at(2 * index + 1):
            yield segment, site, from_m, to_m


def _goes_on(leg: Leg, site: Site, sign: int, from_m: float) -> bool:
    is_onward = sign * (from_m - leg.ends_m[-1][1]) > -MOST_OVERLAP_M
    return (leg.site, leg.sign) == (site, sign) and is_onward


def _direction(sign: int) -> str:
    return (Direction.INCREASING if sign > 0 else Direction.DECREASING).value


def give_keys(legs: Sequence[Leg], earlier: Iterable[tuple[int | None, str]]) -> None:
    """So that a rerun finds the same tests, even if it has gained a leg elsewhere.

    `earlier` has each test's site and key. A site keeps its mark, as a handover changes its id.
    """
    marks = {site_id: key.split()[1] for site_id, key in earlier if key.startswith("site ")}
    counts: Counter[str] = Counter()
    for leg in legs:
        if leg.site:
            way = f"site {marks.get(leg.site.pk, leg.site.pk)} {leg.place['direction']}"
            counts[way] += 1
            leg.key = f"{way} {counts[way]}"
