"""The id that each of an archive's rows gets here."""

import secrets
from collections import defaultdict
from itertools import count
from typing import Any

from django.db import connection

from roadqa.accounts.models import Organisation, User
from roadqa.accounts.organisations import first_free_name
from roadqa.projects.models import Project
from roadqa.workspace.handover.contents import Table
from roadqa.workspace.handover.manifest import Manifest

# Reserved, so that no mail can ever reach it.
STAND_IN_DOMAIN = "handover.invalid"


class Numbering:
    """People and organisations get stand-ins, so an archive can speak for nobody who is here."""

    def __init__(self, project: Project, manifest: Manifest):
        self.ids: dict[Any, dict[int, int]] = defaultdict(dict)
        self.ids[Project] = {manifest.project_id: project.pk}
        self.ids[User] = {old: _stand_in(name).pk for old, name in manifest.people.items()}
        for old, name in manifest.organisations.items():
            self.ids[Organisation][old] = Organisation.objects.create(name=_free_name(name)).pk

    def reserve(self, table: Table, old_ids: list[int]) -> None:
        """In the same order, since histories are sorted by id."""
        self.ids[table] = dict(zip(sorted(old_ids), _new_ids(table, len(old_ids)), strict=True))

    def of(self, table: Any) -> dict[int, int]:
        while table._meta.pk.is_relation:
            table = table._meta.pk.related_model
        return self.ids[table]


def _stand_in(name: str) -> User:
    email = f"{secrets.token_hex(8)}@{STAND_IN_DOMAIN}"
    return User.objects.create_user(email, name=name[:150], is_active=False)


def _free_name(name: str) -> str:
    marks = (f"handover {number}".removesuffix(" 1") for number in count(1))
    return first_free_name(f"{name[:180]} ({mark})" for mark in marks)


def _new_ids(table: Table, wanted: int) -> list[int]:
    """SQLite has one writer, who is us, and moves its counter past any id that is given."""
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [name])
            last = cursor.fetchone()[0] or 0
            return list(range(last + 1, last + 1 + wanted))
        draw = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
        cursor.execute(draw, [name, wanted])
        return sorted(row[0] for row in cursor.fetchall())
