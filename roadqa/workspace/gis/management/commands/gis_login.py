from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.workspace.gis.models import Login
from roadqa.workspace.gis.postgis import drawing, views
from roadqa.workspace.gis.postgis.logins import add_login, remove_login
from roadqa.workspace.gis.postgis.store import TABLES, run
from workers.refusals import Refusal


class Command(BaseCommand):
    help = "Adds, lists or removes the read-only PostgreSQL logins that QGIS uses."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Makes a login, or changes what one sees.")
        add.add_argument("name")
        sees = add.add_mutually_exclusive_group(required=True)
        sees.add_argument("--person", metavar="EMAIL", help="It sees what this person sees.")
        sees.add_argument("--project", metavar="ID", type=int, action="append", help="Repeatable.")
        actions.add_parser("list")
        actions.add_parser("remove").add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise CommandError(
                "Database logins need PostgreSQL. On SQLite, connect QGIS through OGC API "
                "Features: the address is in each project's download menu."
            )
        if not run("SELECT to_regclass('gis.tests')")[0][0]:
            raise CommandError("The views are missing. Run `roadqa migrate`, and then this again.")
        try:
            {"add": self.add, "list": self.show, "remove": self.remove}[options["action"]](options)
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal

    def add(self, options: dict[str, Any]) -> None:
        name = options["name"]
        password = add_login(name, _person(options["person"]), _projects(options["project"] or []))
        self.stdout.write(f"Database: {connection.settings_dict['NAME']}, schema: gis")
        self.stdout.write(f"User name: {name}")
        self.stdout.write(
            f"Password, shown only once: {password}" if password else "Same password."
        )
        for project in Login.objects.get(name=name).visible_projects():
            self.stdout.write(f"Drawing {project}")
            drawing.draw(project, drawing.outdated(project), lambda share: None)
        run(f"ANALYZE {', '.join(f'gis_store.{table}' for table in TABLES)}")
        if not views.windows_are_indexed():
            self.stdout.write(
                "Until a superuser runs this in RoadQA's database, QGIS reads a whole layer to "
                f"draw any part of it:\n{views.ALLOW_WINDOWS}"
            )

    def show(self, options: dict[str, Any]) -> None:
        for login in Login.objects.all():
            whose = f" (as {login.user.email})" if login.user else ""
            projects = ", ".join(map(str, login.visible_projects())) or "no project"
            missing = "" if views.role_exists(login.name) else ". Its role is gone: add it again"
            self.stdout.write(f"{login.name}{whose} sees {projects}{missing}")

    def remove(self, options: dict[str, Any]) -> None:
        name = options["name"]
        left = "" if remove_login(name) else f' A superuser can drop its role: DROP ROLE "{name}";'
        self.stdout.write(f"{name} can no longer read the views.{left}")


def _person(email: str | None) -> User | None:
    try:
        return None if email is None else User.objects.get_by_natural_key(email)
    except User.DoesNotExist:
        raise CommandError(f"Nobody in RoadQA has the address {email}.") from None


def _projects(ids: list[int]) -> list[Project]:
    found = Project.objects.in_bulk(ids)
    if missing := set(ids) - found.keys():
        raise CommandError(f"There is no project {min(missing)}. Its id is in its page's address.")
    return list(found.values())
