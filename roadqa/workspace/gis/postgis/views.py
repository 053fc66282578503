"""The views. Each is a security barrier, so that no function of a reader's sees a hidden row."""

from contextlib import suppress

from django.db import DatabaseError, connection, transaction

from roadqa.workspace.gis import placed_tests
from roadqa.workspace.gis.models import Login
from roadqa.workspace.gis.outlines import OUTLINES, Outlines
from roadqa.workspace.gis.postgis.store import STATIONS, create_store, run

# `Project.objects.visible`, for the person behind the role that is reading.
PROJECTS = """(
    SELECT p.id, p.name, p.created_at FROM projects_project p WHERE p.id IN (
        SELECT chosen.project_id FROM gis_login l
            JOIN gis_login_projects chosen ON chosen.login_id = l.id
            WHERE l.name = current_user::text
        UNION ALL
        SELECT theirs.id FROM gis_login l
            JOIN accounts_user u ON u.id = l.user_id AND u.is_active
            JOIN (
                SELECT user_id, project_id AS id FROM projects_projectrole
                UNION ALL
                SELECT m.user_id, owned.id FROM accounts_membership m
                    JOIN projects_project owned USING (organisation_id) WHERE m.is_owner
            ) theirs ON theirs.user_id = u.id
            WHERE l.name = current_user::text
        UNION ALL
        SELECT id FROM projects_project
            WHERE has_table_privilege('results_measurement'::regclass, 'SELECT')
    )
) p"""
PROJECT = "p.id AS project, p.name AS project_name"
DRAWN_IN_PROJECT = f"JOIN {PROJECTS} ON p.id = d.project AND p.created_at = d.created_at"
MEASUREMENTS = f"""
SELECT d.id, {PROJECT}, m.quantity, m.value, coalesce(q.unit, '') AS unit, m.uncertainty,
    q.classes ->> m.value::text AS class_name, m.basis, m.method,
    a.notes ->> m.quantity AS conversion, m.test_id AS test, t.name AS test_name,
    m.tested_on AS date, t.review_state, m.mix_id AS mix, mix.name AS mix_name,
    m.site_id AS site, site.name AS site_name, {", ".join(f"d.{name}" for name in STATIONS)},
    m.from_m, m.to_m, m.lane_id AS lane, lane.name AS lane_name, m.wheel_path, m.offset_m,
    m.lon, m.lat, d.geom
FROM gis_store.{{name}} d
    {DRAWN_IN_PROJECT}
    JOIN results_measurement m ON m.id = d.id AND m.is_current
    LEFT JOIN results_test t ON t.id = m.test_id
    LEFT JOIN results_analysis a ON a.id = m.analysis_id
    LEFT JOIN projects_mix mix ON mix.id = m.mix_id
    LEFT JOIN projects_site site ON site.id = m.site_id
    LEFT JOIN projects_lane lane ON lane.id = m.lane_id
    LEFT JOIN gis_store.quantities q ON q.project = d.project AND q.quantity = m.quantity
-- As one condition, because the planner would take three to leave next to no rows.
WHERE ((m.project_id, m.lon, m.lat) = (d.project, d.lon, d.lat)) IS NOT FALSE
    AND m.lon IS NOT NULL
"""
MEASUREMENT_VIEWS = {
    "measurement_points": "Current measurements at a spot.",
    "measurement_lines": "Current measurements over a length, along their lane and wheel path.",
}
# A barrier lets a reader's condition reach an index only if it is known to give nothing away.
# This is the function behind &&, which compares two boxes and raises no error.
OVERLAPS = "geometry_overlaps(geometry, geometry)"
ALLOW_WINDOWS = f"ALTER FUNCTION {OVERLAPS} LEAKPROOF;"


def definitions() -> dict[str, tuple[str, str]]:
    """Each view's query and description."""
    return {
        **{it.name: (_outlines(it), it.description) for it in OUTLINES.values()},
        **{it: (MEASUREMENTS.format(name=it), text) for it, text in MEASUREMENT_VIEWS.items()},
        "tests": (_tests(), placed_tests.DESCRIPTION),
    }


def _outlines(layer: Outlines) -> str:
    columns = ", ".join(f"d.{name}" for name in layer.columns)
    source = f"gis_store.{layer.name} d {DRAWN_IN_PROJECT}"
    return f"SELECT d.id, {PROJECT}, {columns}, d.geom FROM {source}"


def _tests() -> str:
    query = placed_tests.placed_tests("project").query.sql_with_params()
    tests = connection.ops.compose_sql(*query)  # type: ignore[attr-defined]
    return f"""
        SELECT t.id, {PROJECT}, {", ".join(f"t.{name}" for name in placed_tests.COLUMNS)},
            ST_SetSRID(ST_MakePoint(t.lon, t.lat), 4326)::geometry(Point, 4326) AS geom
        FROM ({tests}) t JOIN {PROJECTS} ON p.id = t.project
    """


def drop_views() -> None:
    run(f"DROP VIEW IF EXISTS {', '.join(f'gis.{name}' for name in definitions())}")


@transaction.atomic
def create_views() -> None:
    drop_views()
    create_store()
    run("CREATE SCHEMA IF NOT EXISTS gis")
    for name, (query, description) in definitions().items():
        run(f"CREATE VIEW gis.{name} WITH (security_barrier) AS {query}")
        run(f"COMMENT ON VIEW gis.{name} IS %s", [description])
    for login in Login.objects.all():
        if role_exists(login.name):
            grant(login.name)
    if Login.objects.exists():
        allow_windows()


def role_exists(name: str) -> bool:
    return bool(run("SELECT 1 FROM pg_roles WHERE rolname = %s", [name]))


def grant(name: str) -> None:
    role, views = connection.ops.quote_name(name), ", ".join(f"gis.{it}" for it in definitions())
    run(f"GRANT USAGE ON SCHEMA gis TO {role}; GRANT SELECT ON {views} TO {role}")


def revoke(name: str) -> None:
    role = connection.ops.quote_name(name)
    run(f"REVOKE ALL ON ALL TABLES IN SCHEMA gis FROM {role}; REVOKE ALL ON SCHEMA gis FROM {role}")


def windows_are_indexed() -> bool:
    return run("SELECT proleakproof FROM pg_proc WHERE oid = %s::regprocedure", [OVERLAPS])[0][0]


def allow_windows() -> None:
    """Only a superuser may. Without it the views are just as right, but a window reads all rows."""
    if not windows_are_indexed():
        with suppress(DatabaseError), transaction.atomic():
            run(ALLOW_WINDOWS)
