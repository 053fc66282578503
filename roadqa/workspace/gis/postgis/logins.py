"""Making and removing the PostgreSQL roles that read the views."""

import re
import secrets
from collections.abc import Sequence

from django.db import DatabaseError, connection, transaction

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.workspace.gis.models import Login
from roadqa.workspace.gis.postgis import views
from roadqa.workspace.gis.postgis.store import run
from workers.refusals import Refusal

NAME = re.compile(r"(?!pg_|public$|none$)[a-z][a-z0-9_]{0,62}")
# So that a few copies of QGIS cannot take the connections that the site needs.
MOST_CONNECTIONS = 10
READS_TABLES = """
SELECT 1 FROM pg_class c, pg_roles r
WHERE c.relname = ANY(%s) AND pg_table_is_visible(c.oid) AND pg_has_role(%s, r.oid, 'MEMBER')
    AND (r.rolcreaterole OR has_any_column_privilege(r.oid, c.oid, 'SELECT'))
"""


@transaction.atomic
def add_login(name: str, user: User | None, projects: Sequence[Project]) -> str | None:
    """Returns the password of a role that it made. One that exists keeps its own."""
    if not NAME.fullmatch(name):
        rule = "small letters, digits and underscores, starting with a letter"
        raise Refusal("bad_name", f"“{name}” cannot name a login. Use {rule}, such as qgis_office.")
    password = None if views.role_exists(name) else _create_role(name)
    if run(READS_TABLES, [connection.introspection.django_table_names(), name]):
        raise Refusal(
            "role_sees_more",
            f"The role {name} can read RoadQA's tables or make roles, so the views would not "
            "limit it. Choose a new name.",
        )
    login, _ = Login.objects.update_or_create(name=name, defaults={"user": user})
    login.projects.set(projects)
    views.grant(name)
    views.allow_windows()
    return password


def _create_role(name: str) -> str:
    role, password = connection.ops.quote_name(name), secrets.token_urlsafe(24)
    create = f"CREATE ROLE {role} LOGIN CONNECTION LIMIT {MOST_CONNECTIONS}"
    connect = f"GRANT CONNECT ON DATABASE {_database()} TO {role}"
    if not run("SELECT 1 FROM pg_roles WHERE rolname = user AND (rolsuper OR rolcreaterole)"):
        raise Refusal(
            "cannot_make_roles",
            "RoadQA's own role may not make roles. Have a superuser run this in psql, in RoadQA's "
            f"database, and then repeat the command:\n\n{create};\n\\password {role}\n"
            f"{connect};\n{views.ALLOW_WINDOWS}",
        )
    # Hashed here, so that the server's log cannot hold the password.
    hashed = connection.connection.pgconn.encrypt_password(password.encode(), name.encode())
    run(f"{create} PASSWORD %s; {connect}", [hashed.decode()])
    return password


@transaction.atomic
def remove_login(name: str) -> bool:
    """It sees nothing from now on. False if the role itself could not be dropped."""
    if not Login.objects.filter(name=name).delete()[0] and not _has_grant(name):
        raise Refusal("no_login", f"There is no login “{name}”. `gis_login list` shows them.")
    if not views.role_exists(name):
        return True
    views.revoke(name)
    role = connection.ops.quote_name(name)
    run(f"REVOKE CONNECT ON DATABASE {_database()} FROM {role}")
    try:
        with transaction.atomic():
            run(f"DROP ROLE {role}")
    except DatabaseError:
        return False
    return True


def _has_grant(name: str) -> bool:
    """True too of a role whose person has been deleted, and its login with them."""
    granted = """
        SELECT 1 FROM pg_namespace, aclexplode(nspacl) a JOIN pg_roles r ON r.oid = a.grantee
        WHERE nspname = 'gis' AND r.rolname = %s AND r.oid <> nspowner
    """
    return bool(run(granted, [name]))


def _database() -> str:
    return connection.ops.quote_name(run("SELECT current_database()")[0][0])
