"""The plan for rebuilding the sample road, a little ahead of what the record shows."""

import datetime as dt

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.projects.road import road_of
from roadqa.surveys import planning
from roadqa.workspace.samples import scene, works
from roadqa.workspace.samples.methods.tables import as_csv
from roadqa.workspace.samples.parts import SampleFile


def files() -> list[SampleFile]:
    """None: it is entered directly, so that the parts after it find it there."""
    return []


def add(project: Project, user: User, files: list[SampleFile]) -> None:
    site, drafts = project.sites.get(name=scene.ROAD), []
    lanes = list(road_of(site).lanes.values())
    for layer, course in zip(site.layers.all(), works.COURSES, strict=False):
        drafts += planning.drafts_of(layer, lanes, 0, scene.ROAD_LENGTH_M, *_dates(course))
    planning.change_plan(project, user, drafts)


def download() -> bytes:
    where = {"Lane": "All", "From (m)": "0+000", "To (m)": "1+800"}
    rows = [
        {
            "Layer": course.name,
            **where,
            **dict(zip(("Start", "Finish"), _dates(course), strict=True)),
        }
        for course in works.COURSES
    ]
    return as_csv({"Site": scene.ROAD}, rows)


def _dates(course: works.Course) -> tuple[dt.date, dt.date]:
    first = course.planned_day
    return works.date_of(first), works.date_of(first + works.PLANNED_DAYS - 1)
