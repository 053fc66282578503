"""Making sites."""

from django.db import transaction

from roadqa.projects.models import Carriageway, Direction, Lane, Project, Site
from workers.geometry.centreline import Centreline
from workers.geometry.stations import Stationing

LANE_WIDTH_M = {Project.Units.METRIC.value: 3.5, Project.Units.US.value: 12 * 0.3048}


@transaction.atomic
def create_site(
    project: Project,
    name: str,
    stationing: Stationing,
    centreline: Centreline | None = None,
    crs: str = "",
    foot: str = Site.Foot.INTERNATIONAL,
) -> Site:
    """A new site starts as one carriageway with a lane each way."""
    site = Site.objects.create(
        project=project,
        name=name,
        length_m=stationing.length_m,
        start_station_m=stationing.start_station_m,
        equations=stationing.equations_as_json(),
        centreline=centreline.as_json() if centreline else None,
        crs=crs,
        foot=foot,
    )
    carriageway = Carriageway.objects.create(site=site, name="Main")
    for side in Lane.Side:
        Lane.objects.create(
            carriageway=carriageway,
            name=f"{side[0].upper()}1",
            side=side,
            direction=Direction.INCREASING if side == project.traffic else Direction.DECREASING,
            widths=[[0, LANE_WIDTH_M[project.units]]],
        )
    return site
