"""Filling an empty project from an archive: all of it, or nothing."""

import uuid
from collections.abc import Callable, Iterator
from typing import Any

from django.db import connection, connections, models, transaction

from roadqa.jobs.events import publish
from roadqa.projects.creation import edit_project
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.bulk import insert_rows
from roadqa.results.models import OwnQuantity
from roadqa.results.rollup.refreshing import rebuild
from roadqa.specimens.settings.quantities import is_stand_in_key
from roadqa.uploads.limits import NoRoom
from roadqa.uploads.models import Upload
from roadqa.uploads.quotas import check_quota
from roadqa.workspace.handover import contents
from roadqa.workspace.handover.numbering import Numbering
from roadqa.workspace.handover.opening import Archive
from roadqa.workspace.handover.relinking import RELINKERS
from workers.refusals import CannotRead, Refusal


def is_empty(project: Project) -> bool:
    held = (project.sites, project.tests, project.mixes, project.acts)
    return not any(rows.exists() for rows in held)


def require_empty(project: Project) -> None:
    if not is_empty(project):
        raise Refusal(
            "project_not_empty",
            f"{project} already has a road, tests or a history. Start a new project, and import "
            "the archive into that.",
        )


@transaction.atomic
def import_tables(project: Project, archive: Archive, own_sha256: str = "") -> None:
    """Its files must be in place already. `own_sha256` is that of an uploaded archive."""
    lock_project(project.pk)
    require_empty(project)
    _clear(project, archive, own_sha256)
    numbering, tables = Numbering(project, archive.manifest), contents.all_tables()
    for label, column in contents.SHARED_LISTS.items():
        _merge_list(project, archive, tables.pop(label), column, numbering)
    for table in tables.values():
        if not table._meta.pk.is_relation:
            numbering.reserve(table, [row["id"] for row in archive.rows(table)])
    for table in tables.values():
        names = [field.name for field in contents.columns_of(table)]
        insert_rows(table, names, _stored_rows(archive, table, numbering))
    connection.check_constraints([table._meta.db_table for table in tables.values()])
    _check_originals(archive)
    require_quota(project, archive)
    _describe(project, archive.manifest.project)
    rebuild(project.pk)
    for topic in ("sites", "results"):
        publish(project.pk, topic, tests=[])


def require_quota(project: Project, archive: Archive, coming_bytes: int = 0) -> None:
    try:
        with transaction.atomic():
            check_quota(project.organisation_id, f"the files in {archive.name}", coming_bytes)
    except NoRoom as error:
        raise Refusal("quota_full", str(error)) from error


def _clear(project: Project, archive: Archive, own_sha256: str) -> None:
    """Drops what the archive replaces: settings, and copies of itself and of its originals."""
    for table, lookup in contents.project_tables().items():
        if any(
            link.one_to_one and link.related_model is Project for link in contents.links_of(table)
        ):
            table._base_manager.filter(**{lookup: project}).delete()
    for upload in project.uploads.all():
        if f"uploads/{upload.sha256}" in archive.manifest.files or upload.sha256 == own_sha256:
            project.submissions.filter(files__upload=upload).delete()
            upload.delete()


def _merge_list(
    project: Project, archive: Archive, table: contents.Table, column: str, numbering: Numbering
) -> None:
    own = table._base_manager.filter(organisation=project.organisation_id)
    known: dict[str, Any] = {getattr(each, column).casefold(): each for each in own}
    plain = [
        it.attname for it in contents.columns_of(table) if not (it.is_relation or it.primary_key)
    ]
    for row in archive.rows(table):
        fields = {name: row[name] for name in plain if name in row}
        entry = known.get(row[column].casefold()) or table(**fields)
        if entry.pk is None:
            entry.organisation = project.organisation  # type: ignore[union-attr]
            entry.clean_fields(exclude=[link.name for link in contents.links_of(table)])
            entry.save()
        elif isinstance(entry, OwnQuantity):
            _refuse_other_meaning(entry, row)
        numbering.ids[table][row["id"]] = entry.pk


def _refuse_other_meaning(own: OwnQuantity, row: dict[str, Any]) -> None:
    remedy = "Import it into a project of another organisation."
    if own.unit != row["unit"]:
        said = f"The archive has {own} in {row['unit'] or 'no unit'}, and your organisation has it"
        raise Refusal("unit_differs", f"{said} in another. {remedy}")
    is_named_otherwise = own.label.casefold() != row["label"].casefold()
    if own.key != row["key"] or (is_named_otherwise and is_stand_in_key(own.key)):
        said = f"The archive's {row['label']} would be taken for your organisation's {own}."
        raise Refusal("quantity_differs", f"{said} {remedy}")


def _stored_rows(archive: Archive, table: contents.Table, numbering: Numbering) -> Iterator[Any]:
    relink = RELINKERS.get(table._meta.label, lambda row, numbering: None)
    columns = [(field, _storer(field, numbering)) for field in contents.columns_of(table)]
    for row in archive.rows(table):
        relink(row, numbering)
        # An archive from an older RoadQA lacks the columns that were added since.
        yield [
            store(row[field.attname] if field.attname in row else field.get_default())
            for field, store in columns
        ]


def _storer(field: Any, numbering: Numbering) -> Callable[[Any], Any]:
    """Checks a column's value, and gives it as the database takes it."""
    database = connections["default"]
    if field.is_relation or field.primary_key:
        ids = numbering.of(field.related_model or field.model)
        return ids.get if field.null else ids.__getitem__
    if isinstance(field, models.FloatField):
        return lambda value: None if value is None else float(value)
    if isinstance(field, models.UUIDField):
        return lambda value: field.get_db_prep_save(uuid.uuid4(), database)
    return lambda value: field.get_db_prep_save(field.to_python(value), database)


def _check_originals(archive: Archive) -> None:
    for row in archive.rows(Upload):
        if f"uploads/{row['sha256']}" not in archive.manifest.files:
            message = f"{archive.name} lacks the original {row['name']}. Ask for a new copy."
            raise CannotRead("archive_changed", message)


def _describe(project: Project, said: dict[str, str | bool]) -> None:
    """It keeps its own name. A sample stays one, so that its reports say they are simulated."""
    names = (*contents.PROJECT_FIELDS[1:], "is_sample")
    edit_project(project, **{name: said[name] for name in names if name in said})
