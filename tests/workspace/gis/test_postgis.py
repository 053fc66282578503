import io
import json
import uuid

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, transaction

from roadqa.acceptance.lots.deciding import decide
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.results.editing import move_tests
from roadqa.workspace.gis.postgis import drawing, views
from roadqa.workspace.gis.postgis.store import run
from tests.acceptance.lots import patches
from tests.coating.trays import photographed
from tests.fixtures.measurements import record, sections
from tests.fixtures.roads import north_of_start, straight_site

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="Needs PostgreSQL.")


def command(*arguments):
    said = io.StringIO()
    call_command("gis_login", *map(str, arguments), stdout=said)
    return said.getvalue()


def login(*options):
    """Roles are rolled back with the test, like rows."""
    name = f"qgis_{uuid.uuid4().hex}"
    command("add", name, *options)
    return name


def ask(role, query):
    with transaction.atomic():
        run(f"SET LOCAL ROLE {role}")
        rows = run(query)
        run("RESET ROLE")
    return rows


def seen(role):
    every = " UNION ".join(f"SELECT project FROM gis.{name}" for name in views.definitions())
    return {pk for (pk,) in ask(role, every)}


def test_the_views_hold_what_the_exports_do(read, project, surveyed):
    role = login("--project", project.pk)
    exported = json.loads(read.get("measurements.geojson").getvalue())["features"]
    features = [
        json.loads(text)
        for name in ("lines", "points")
        for (text,) in ask(
            role, f"SELECT ST_AsGeoJSON(m) FROM gis.measurement_{name} m ORDER BY id"
        )
    ]
    assert len(features) == 12
    for viewed, whole in zip(features, exported, strict=False):
        del whole["properties"]["low"], whole["properties"]["high"]
        assert viewed["geometry"] == whole["geometry"]
        assert whole["properties"].items() < viewed["properties"].items()
    listed = "SELECT f_table_name, type, srid FROM geometry_columns"
    assert sorted(ask(role, listed)) == [
        ("as_built_layers", "MULTIPOLYGON", 4326),
        ("lots", "MULTIPOLYGON", 4326),
        ("measurement_lines", "LINESTRING", 4326),
        ("measurement_points", "POINT", 4326),
        ("sites", "LINESTRING", 4326),
        ("tests", "POINT", 4326),
    ]


def test_a_login_sees_what_its_person_does(project, surveyed, viewer, owner, stranger):
    other = stranger.memberships.get().organisation.projects.create(name="Other")
    straight_site(other)
    roles = {user: login("--person", user.email) for user in (viewer, owner, stranger)}
    assert [seen(it) for it in roles.values()] == [{project.pk}, {project.pk}, {other.pk}]
    project.roles.filter(user=viewer).delete()
    owner.memberships.update(is_owner=False)
    stranger.is_active = False
    stranger.save()
    for user, role in roles.items():
        assert seen(role) == set(Project.objects.visible(user)) == set()


def test_a_login_reads_no_table_and_learns_nothing_of_other_projects(project, surveyed, agency):
    login("--project", project.pk)
    role = login("--project", agency.projects.create(name="Empty").pk)
    for statement in (
        *(f"SELECT 1 FROM {it}" for it in ("results_measurement", "accounts_user", "gis_login")),
        "SELECT 1 FROM gis_store.sites",
        "DELETE FROM gis.sites",
    ):
        with pytest.raises(DatabaseError, match=r"permission denied|cannot delete"):
            ask(role, statement)
    # Tried on a hidden row, the cast would fail and quote its name.
    assert ask(role, "SELECT 1 FROM gis.sites WHERE site_name::int = 1") == []
    assert ask(role, "SELECT 1 FROM gis.tests WHERE name::int = 1") == []


def test_changes_are_followed(
    project, site, built, manager, run_jobs, django_capture_on_commit_callbacks
):
    role, (lot, tests) = login("--project", project.pk), built
    lots = "SELECT verdict, decided_on IS NOT NULL, round(ST_Area(geom::geography)) FROM gis.lots"
    points = "SELECT from_station FROM gis.measurement_points ORDER BY id"
    assert ask(role, lots) == [("fail", False, 350)]
    layers = "SELECT layer, to_m FROM gis.as_built_layers ORDER BY level"
    assert ask(role, layers) == [("Base", 300), ("Surface", 200)]
    with django_capture_on_commit_callbacks(execute=True):
        move_tests(project, project.tests.filter(pk=tests[1].pk), manager, station_m=900)
        patches(site, 1.1, start_m=50)
        decide(Access(manager, project), lot)
    # Until it is drawn again, what has moved is left out rather than shown where it was.
    assert ask(role, points) == [("0+010.0",), ("0+030.0",)]
    assert {job.state for job in run_jobs()} == {"succeeded"}
    assert ask(role, points) == [("0+010.0",), ("0+900.0",), ("0+030.0",), ("0+050.0",)]
    assert ask(role, lots) == [("pass", True, 350)]
    assert drawing.outdated(project) == {}


def test_a_late_joiner_gets_a_large_project(project, site, stranger, run_jobs, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_AT_ONCE", 100)
    record(project, sections([1.0] * 2000, step_m=1, site="A1", lane="R1"))
    role = login("--person", stranger.email)
    project.roles.create(user=stranger, role="viewer")
    drawing.keep_up()
    assert [job.queue for job in run_jobs()] == ["quick", "batch"]
    run("ANALYZE gis_store.measurement_lines, results_measurement, projects_project")
    corners = ", ".join(map(str, (*north_of_start(100.5, -9), *north_of_start(109.5, 9))))
    window = f"SELECT count(*) FROM gis.measurement_lines WHERE geom && ST_MakeEnvelope({corners})"
    assert ask(role, window)[0][0] in (10, 11, 12)
    plan = "\n".join(line for (line,) in ask(role, f"EXPLAIN {window}"))
    assert "measurement_lines_geom_idx" in plan, plan
    command("remove", role)
    drawing.keep_up()
    assert not views.role_exists(role)
    assert run("SELECT count(*) FROM gis_store.measurement_lines") == [(0,)]


def test_a_held_figure_stays_hidden(project, site, technician):
    photographed(project, technician, 1, held_for=2)
    move_tests(
        project, project.tests.all(), technician, source="chainage", site=site, station_m=100
    )
    role = login("--project", project.pk)
    assert ask(role, "SELECT method FROM gis.tests") == [("coating",)]
    assert ask(role, "SELECT value FROM gis.measurement_points") == []


def test_grants_survive_migrate(project, surveyed):
    role = login("--project", project.pk)
    call_command("migrate", verbosity=0)
    assert ask(role, "SELECT count(*) FROM gis.measurement_lines") == [(10,)]


def test_what_cannot_be_done_is_said(project):
    with pytest.raises(CommandError, match="can read RoadQA's tables"):
        command("add", run("SELECT user")[0][0], "--project", project.pk)
    with pytest.raises(CommandError, match="cannot name a login"):
        command("add", 'a"b', "--project", project.pk)
    plain = f"owner_{uuid.uuid4().hex}"
    run(f"CREATE ROLE {plain}; GRANT USAGE ON SCHEMA gis TO {plain}")
    run(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {plain}; SET LOCAL ROLE {plain}")
    with pytest.raises(CommandError, match='CREATE ROLE "qgis_office" LOGIN'):
        command("add", "qgis_office", "--project", project.pk)
