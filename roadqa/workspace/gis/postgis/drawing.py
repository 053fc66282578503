"""Brings a project's drawn geometry up to date, part by part.

A part is a layer of outlines, the quantities' units and classes, or one owner of the rollup.
"""

import hashlib
import json
from collections.abc import Callable, Iterable
from typing import Any

import shapely
from django.db import connection, transaction
from django.db.models import Max

from roadqa.jobs.context import JobContext
from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.results.classes import classes_of
from roadqa.results.exports.geopackage import by_geometry
from roadqa.results.exports.grid import Grid
from roadqa.results.models import Measurement, Summary
from roadqa.results.queries.network import network_of
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.registry import quantities_of
from roadqa.results.rollup.refreshing import tests_of
from roadqa.workspace.gis.outlines import OUTLINES
from roadqa.workspace.gis.postgis import store
from roadqa.workspace.gis.postgis.asking import DRAW_JOB, ask_to_draw, served_projects

QUANTITIES = "quantities"
TABLES = {"Point": "measurement_points", "LineString": "measurement_lines"}
# More would hold up the quick queue for longer than a second or two.
MOST_AT_ONCE, MOST_PARTS_AT_ONCE = 20_000, 50


def keep_up() -> None:
    """For what comes with no change to the project: a new day, a new role, a restored backup."""
    if connection.vendor != "postgresql":
        return
    served = served_projects()
    store.keep_only(served)
    active = Job.objects.filter(kind=DRAW_JOB, state__in=Job.ACTIVE_STATES).values("project")
    for project in Project.objects.filter(pk__in=served).exclude(pk__in=active):
        if outdated(project):
            ask_to_draw(project)


def draw_in_job(context: JobContext) -> None:
    project = context.job.project
    parts = outdated(project)
    owners = [int(part) for part in parts if part not in (*OUTLINES, QUANTITIES)]
    if context.job.queue == Job.Queue.QUICK and not _are_few(project, owners):
        parts = {part: parts[part] for part in (*OUTLINES, QUANTITIES) if part in parts}
        ask_to_draw(project, Job.Queue.BATCH)
    draw(project, parts, context.progress)


def _are_few(project: Project, owners: list[int]) -> bool:
    if len(owners) > MOST_PARTS_AT_ONCE:
        return False
    tests = [pk for owner in owners for pk in tests_of(project.pk, owner)]
    return not Measurement.objects.current().filter(test__in=tests)[MOST_AT_ONCE:].exists()


def outdated(project: Project) -> dict[str, str]:
    """The parts to draw, each with its new stamp. One that has gone has a blank stamp."""
    summaries = Summary.objects.filter(project=project).order_by("owner")
    versions = {
        QUANTITIES: _quantities(project),
        **{name: layer.stamp(project) for name, layer in OUTLINES.items()},
        **{str(owner): pk for owner, pk in summaries.values_list("owner").annotate(Max("pk"))},
    }
    wanted = {part: _stamp(project, version) for part, version in versions.items()}
    held = store.stamps_held(project.pk)
    stamps = dict.fromkeys(held.keys() - wanted.keys(), "") | wanted
    return {part: stamp for part, stamp in stamps.items() if stamp != held.get(part)}


def _stamp(project: Project, version: object) -> str:
    return hashlib.sha256(f"{project.created_at} {project.units} {version}".encode()).hexdigest()


def draw(project: Project, parts: dict[str, str], progress: Callable[[float], Any]) -> None:
    """A stamp is older than what is drawn under it, so a change in the meantime is drawn again."""
    for done, (part, stamp) in enumerate(parts.items()):
        progress(done / len(parts))
        # Lots are judged under the project's lock, which must not be held for the whole part.
        outlines = OUTLINES[part].features(project) if part in OUTLINES else []
        with transaction.atomic():
            store.run("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"gis {project.pk} {part}"])
            if store.stamp_held(project.pk, part) != stamp:
                _draw_part(project, part, stamp, outlines)


def _draw_part(project: Project, part: str, stamp: str, outlines: Iterable[Any]) -> None:
    store.clear(project.pk, part)
    if not stamp:
        return
    key = project.pk, project.created_at, part
    store.add("stamps", key, [(stamp,)])
    if part == QUANTITIES:
        store.add(part, key, _quantities(project))
    elif part in OUTLINES:
        names = OUTLINES[part].columns
        rows = [(pk, *map(said.get, names), _stored(shape)) for pk, shape, said in outlines]
        store.add(part, key, rows)
    else:
        _draw_measurements(project, key, tests_of(project.pk, int(part)))


def _quantities(project: Project) -> list[tuple[str, str, str]]:
    def classes(key: str) -> str:
        return json.dumps({pk: look.name for pk, look in classes_of(project, key).items()})

    return [(key, it.unit, classes(key)) for key, it in quantities_of(project).items()]


def _draw_measurements(project: Project, key: tuple[Any, ...], tests: list[int]) -> None:
    if not tests:
        return
    grid, network = Grid(), network_of(project)
    for slab in grid.rows(Selection(project, conditions=(Condition("test", "in", tests),))):
        for kind, rows, shapes in by_geometry(slab, grid, network):
            if kind and len(rows):
                pairs = zip(rows.select(*store.MEASUREMENT).rows(), _stored(shapes), strict=True)
                store.add(TABLES[kind], key, ((*row, shape) for row, shape in pairs))


def _stored(shapes: Any) -> Any:
    return shapely.to_wkb(shapely.set_srid(shapes, 4326), hex=True, include_srid=True)
