"""Places a run of GPS positions on a project's sites. What is off them is never snapped."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from roadqa.projects.models import Site
from roadqa.projects.placing import ON_SITE_M, PAST_THE_END_M, USUAL_GPS_ACCURACY_M
from roadqa.projects.road import road_of
from workers.geometry.following import NO_ROAD, Route, follow

# A smaller share off the sites is the way there and back.
NOTED_SHARE_OFF = 0.1


@dataclass(frozen=True)
class SiteRoute:
    """`route.road` indexes `sites`. `note` tells the user of positions that are on none."""

    sites: list[Site]
    route: Route
    note: str

    def site_at(self, index: int) -> Site | None:
        road = self.route.road[index]
        return None if road == NO_ROAD else self.sites[road]

    @property
    def main_site(self) -> Site | None:
        roads = self.route.road[self.route.road != NO_ROAD]
        return self.sites[np.bincount(roads).argmax()] if len(roads) else None


def place_route(
    sites: Iterable[Site], lon: ArrayLike, lat: ArrayLike, accuracy_m: float | None = None
) -> SiteRoute:
    """Positions come in time order, with NaN or None for a lost fix."""
    drawn = {site: line for site in sites if (line := road_of(site).centreline)}
    overrun_m = PAST_THE_END_M + (USUAL_GPS_ACCURACY_M if accuracy_m is None else accuracy_m)
    route = follow(list(drawn.values()), lon, lat, ON_SITE_M, overrun_m)
    fixed = np.isfinite(np.asarray(lon, dtype=float))
    return SiteRoute(list(drawn), route, _note(list(drawn), route.road[fixed] == NO_ROAD))


def _note(sites: list[Site], is_off: np.ndarray) -> str:
    if not len(is_off) or is_off.mean() < NOTED_SHARE_OFF:
        return ""
    if not sites:
        return "There is no centreline to place the track on. Add one under Road."
    where = str(sites[0]) if len(sites) == 1 else "any site"
    part = "The track" if is_off.all() else f"{is_off.mean():.0%} of the track".replace("%", " %")
    return f"{part} does not run within {ON_SITE_M:.0f} m of {where}, so it has no chainage."
