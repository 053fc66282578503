"""Adding, changing and deleting sites. Pages and the API both come here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.core.exceptions import ValidationError
from numpy.typing import ArrayLike

from roadqa.acceptance.lots.road_changes import refuse_losing_lots
from roadqa.accounts.models import User
from roadqa.projects.models import Project, Site
from roadqa.projects.names import name_words
from roadqa.projects.road import station_unit_of
from roadqa.projects.sites import create_site
from roadqa.results.claiming import forget_site
from roadqa.surveys.road_changes import release_site
from roadqa.workspace.roads import chainage
from roadqa.workspace.roads.changes import changing_road, changing_site, read_afresh
from roadqa.workspace.roads.geometry import drawn_line, set_stationing, take_line
from workers.geometry.stations import Stationing


def add_site(
    project: Project,
    user: User,
    name: str,
    start_station_m: float = 0.0,
    end_station_m: float | None = None,
    coordinates: ArrayLike | None = None,
    equations: Sequence[chainage.StatedEquation] = (),
) -> Site:
    """Its length comes from longitude and latitude pairs, or else from its end chainage."""
    if (coordinates is None) == (end_station_m is None):
        raise ValidationError("Give either the centreline's coordinates or the end chainage.")
    unit = station_unit_of(project)
    line = None if coordinates is None else drawn_line(coordinates)
    placed = chainage.placed_equations(start_station_m, equations, unit)
    stationing = Stationing(line.length_m if line else 0.0, start_station_m, placed)
    if end_station_m is not None:
        stationing = chainage.ending_at(stationing, end_station_m, unit)
    chainage.check_stationing(stationing, unit)
    with changing_road(project, user) as changed:
        check_name(name, project.sites.all())
        changed.append(create_site(project, name, stationing, line))
    return changed[0]


def edit_site(
    site: Site,
    user: User,
    name: str | None = None,
    start_station_m: float | None = None,
    end_station_m: float | None = None,
    equations: Sequence[chainage.StatedEquation] | None = None,
) -> None:
    """What is not given stays: equations at their places, and the site at its length."""
    with changing_site(site, user):
        if name is not None:
            check_name(name, site.project.sites.exclude(pk=site.pk))
            site.name = name
        set_stationing(site, _restationed(site, start_station_m, end_station_m, equations))


def redraw_site(
    site: Site, user: User, coordinates: ArrayLike, keep_length: bool | None = None
) -> None:
    line = drawn_line(coordinates)
    with changing_site(site, user):
        site.crs = ""
        take_line(site, line, keep_length)


def delete_site(site: Site, user: User) -> None:
    """Its tests are kept, and go back to a site of the same name."""
    with changing_road(site.project, user):
        read_afresh(site)
        refuse_losing_lots(site)
        release_site(site)
        forget_site(site, user)
        site.delete()


def check_name(name: str, others: Iterable[Site]) -> None:
    """Files name their road in any spelling, so two names must differ in more than that."""
    words = name_words(name)
    for other in others:
        if name_words(other.name) == words:
            fault = f"The project already has a site called “{other}”. Choose another name."
            raise ValidationError({"name": fault})


def _restationed(
    site: Site,
    start_station_m: float | None,
    end_station_m: float | None,
    equations: Sequence[chainage.StatedEquation] | None,
) -> Stationing:
    stationing, unit = chainage.stationing_of(site), site.station_unit
    if start_station_m is not None:
        stationing = replace(stationing, start_station_m=start_station_m)
    if equations is not None:
        placed = chainage.placed_equations(stationing.start_station_m, equations, unit)
        stationing = replace(stationing, equations=placed)
    if end_station_m is None:
        return stationing
    if site.centreline:
        fault = "The centreline sets this site's length, so its end chainage cannot be given."
        raise ValidationError({"end_station_m": fault})
    return chainage.ending_at(stationing, end_station_m, unit)
