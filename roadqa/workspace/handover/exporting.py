"""Writing an archive."""

import base64
import csv
import hashlib
import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from roadqa.accounts.models import Organisation, User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.results.bulk import BATCH
from roadqa.results.exports.grid import Grid
from roadqa.results.exports.text import csv_parts
from roadqa.results.queries.selection import Selection
from roadqa.results.snapshots import one_instant
from roadqa.storage.store import BLOCK_BYTES
from roadqa.uploads.models import project_folder
from roadqa.workspace.handover import contents
from roadqa.workspace.handover.manifest import (
    MANIFEST_NAME,
    Manifest,
    TableEntry,
    file_path,
    table_path,
)
from workers.contract import Progress, ignore_progress
from workers.formats.csv_output import inert
from workers.refusals import CannotRead


def write_archive(project: Project, path: Path, progress: Progress = ignore_progress) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with one_instant(connection):
            manifest = _write_tables(archive, project)
            _write(archive, "measurements.csv", csv_parts(Selection(project), Grid()))
            originals = list(project.uploads.order_by("pk").values_list("sha256", "name"))
        manifest.files = _write_files(archive, project, progress)
        _check_originals(originals, manifest.files)
        archive.writestr("originals.csv", _originals_csv(originals))
        sums = (f"{sha256}  {file_path(name)}\n" for name, sha256 in manifest.files.items())
        archive.writestr("SHA256SUMS", "".join(sums))
        archive.writestr(MANIFEST_NAME, manifest.model_dump_json(indent=1))


def _write_tables(archive: zipfile.ZipFile, project: Project) -> Manifest:
    chosen = _chosen_rows(project)
    named: dict[Any, dict[int, str]] = defaultdict(dict)
    for table, rows in chosen.items():
        for link in contents.links_of(table):
            if link.related_model in (User, Organisation):
                found = link.related_model.objects.filter(pk__in=rows.values(link.attname))
                named[link.related_model] |= dict(found.values_list("pk", "name"))
    return Manifest(
        made_at=timezone.now(),
        project_id=project.pk,
        project={name: getattr(project, name) for name in (*contents.PROJECT_FIELDS, "is_sample")},
        people=named[User],
        organisations=named[Organisation],
        tables={table._meta.label: _write_table(archive, rows) for table, rows in chosen.items()},
        files={},
    )


def _chosen_rows(project: Project) -> dict[contents.Table, QuerySet[Any]]:
    own = {
        table: table._base_manager.filter(**{lookup: project})
        for table, lookup in contents.project_tables().items()
    }
    return {table: _linked_rows(project, table, own) for table in contents.linked_tables()} | own


def _linked_rows(
    project: Project, table: contents.Table, own: dict[contents.Table, QuerySet[Any]]
) -> QuerySet[Any]:
    if table._meta.label in contents.SHARED_LISTS:
        return table._base_manager.filter(organisation=project.organisation_id)
    if table is Job:
        return Job.objects.filter(pk__in=project.submissions.values("job"))
    wanted = Q(pk__in=[])
    for source, rows in own.items():
        for link in contents.links_of(source):
            if link.related_model is table:
                wanted |= Q(pk__in=rows.values(link.attname))
    return table._base_manager.filter(wanted)


def _write_table(archive: zipfile.ZipFile, rows: QuerySet[Any]) -> TableEntry:
    names = [field.attname for field in contents.columns_of(rows.model)]
    encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode
    lines = (f"{encode(row)}\n" for row in rows.order_by("pk").values_list(*names).iterator(BATCH))
    sha256 = _write(archive, table_path(rows.model._meta.label), map(str.encode, lines))
    return TableEntry(columns=names, rows=rows.count(), sha256=sha256)


def _plain(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _write(archive: zipfile.ZipFile, name: str, parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    with io.BufferedWriter(archive.open(name, "w", force_zip64=True), BLOCK_BYTES) as member:
        for part in parts:
            digest.update(part)
            member.write(part)
    return digest.hexdigest()


def _write_files(archive: zipfile.ZipFile, project: Project, progress: Progress) -> dict[str, str]:
    """Stored files never change, so those of the snapshot are all among today's."""
    folder = project_folder(project.pk)
    names = [
        name
        for name in sorted(folder.sizes())
        if name.partition("/")[0] not in contents.FOLDERS_LEFT_OUT and not name.endswith(".part")
    ]
    hashes = {}
    for done, name in enumerate(names):
        progress(done / len(names))
        with (folder / name).open() as stream:
            blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
            hashes[name] = _write(archive, file_path(name), blocks)
    return hashes


def _check_originals(originals: list[tuple[str, str]], files: dict[str, str]) -> None:
    for sha256, name in originals:
        if files.get(f"uploads/{sha256}") != sha256:
            raise CannotRead(
                "original_damaged",
                f"The original {name} is missing from the server, or has changed. Ask your "
                "administrator to restore it, then make the archive again.",
            )


def _originals_csv(originals: list[tuple[str, str]]) -> bytes:
    text = io.StringIO()
    rows = [(inert(name), sha256, file_path(f"uploads/{sha256}")) for sha256, name in originals]
    csv.writer(text).writerows([("name", "sha256", "path"), *rows])
    return text.getvalue().encode("utf-8-sig")
