"""Which tables an archive holds. A new one that belongs to a project joins by itself."""

from functools import cache
from typing import Any

from django.apps import apps
from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.results.models import OwnQuantity

Table = type[models.Model]

PROJECT_FIELDS = ("name", "description", "units", "traffic", "time_zone", "needs_approval")
# Who may do what, work under way, and what can be rebuilt.
LEFT_OUT = {
    *("projects.ProjectRole", "projects.ProjectInvitation", "uploads.Transfer", "jobs.Job"),
    *("uploads.Device", "uploads.Stream", "uploads.Batch"),
    *("results.Block", "results.Redraw", "results.Summary"),
}
APPS_LEFT_OUT = {"field", "gis", "interlab", "notices", "training", "workspace"}
# An organisation's lists that values refer to, each with the column that matches two entries.
SHARED_LISTS = {"results.OwnQuantity": "key", "drives.SurfaceClass": "name"}
FOLDERS_LEFT_OUT = {"parts", "handovers"}


def columns_of(table: Table) -> list[models.Field]:
    return list(table._meta.concrete_fields)


def links_of(table: Table) -> list[Any]:
    return [field for field in columns_of(table) if field.is_relation]


@cache
def project_tables() -> dict[Table, str]:
    """Each with the lookup that leads to its project."""
    found: dict[Table, str] = {Project: ""}
    candidates = [table for table in apps.get_models(include_auto_created=True) if _is_kept(table)]
    while reached := {
        table: f"{link.name}__{found[link.related_model]}".removesuffix("__")
        for table in candidates
        for link in links_of(table)
        if table not in found and link.related_model in found and not link.null
    }:
        found |= reached
    del found[Project]
    return found


def _is_kept(table: Table) -> bool:
    return table._meta.label not in LEFT_OUT and table._meta.app_label not in APPS_LEFT_OUT


@cache
def linked_tables() -> list[Table]:
    """Those whose rows come along only where the project's own point at them."""
    linked = {link.related_model for table in project_tables() for link in links_of(table)}
    others = linked - {*project_tables(), Project, User, Organisation}
    return sorted({*others, OwnQuantity, Job}, key=lambda table: table._meta.label)


def all_tables() -> dict[str, Table]:
    return {table._meta.label: table for table in (*linked_tables(), *project_tables())}
