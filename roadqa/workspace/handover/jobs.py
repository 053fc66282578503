"""Starting, doing and finding a project's exports and imports. Only the jobs open an archive."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Sum

from roadqa.jobs.context import JobContext
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access, is_member
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.storage.files import Stored, sha256_of
from roadqa.storage.stores import the_store
from roadqa.uploads.hashes import forget_hashes, record_hash
from roadqa.uploads.models import FileHash, Upload, original_file, project_folder
from roadqa.workspace.handover.exporting import write_archive
from roadqa.workspace.handover.importing import import_tables, require_empty, require_quota
from roadqa.workspace.handover.opening import open_archive
from workers.contract import InputFile, stage

EXPORT, IMPORT = "export_handover", "import_handover"


def require_manager(access: Access) -> None:
    access.require(Role.MANAGER)


def latest(project: Project, kind: str) -> Job | None:
    return project.jobs.filter(kind=kind).first()


def archive_file(project: Project) -> Stored:
    """Named by its hash, unless an earlier version of RoadQA made it."""
    folder = _folder(project)
    latest = FileHash.objects.filter(name__startswith=f"{folder.name}/").first()
    return folder / (latest.sha256 if latest else "latest.zip")


def _folder(project: Project) -> Stored:
    return project_folder(project.pk) / "handovers"


@transaction.atomic
def start_export(access: Access) -> Job:
    require_manager(access)
    lock_project(access.project.pk)
    if (job := latest(access.project, EXPORT)) and job.is_active:
        return job
    label = "Handover archive"
    return enqueue(EXPORT, access.project, {}, label=label, queue="batch", user=access.user)


def start_import(access: Access, upload: Upload) -> Job:
    require_manager(access)
    if not is_member(access.project, access.user):
        raise PermissionDenied(
            f"An archive adds to the lists of {access.project.organisation}, so only its own "
            "members can import one."
        )
    require_empty(access.project)
    file = {"sha256": upload.sha256, "name": upload.name}
    return enqueue(IMPORT, access.project, file, label=upload.name, queue="batch", user=access.user)


def export_project(context: JobContext) -> None:
    folder = _folder(context.job.project)
    earlier = set(folder.sizes())
    with the_store().draft() as path:
        write_archive(context.job.project, path, context.progress)
        # Not inside the commit, which would keep the project locked while it is sent to a bucket.
        sha256 = sha256_of(path)
        (folder / sha256).adopt(path)
    with context.commit():
        forget_hashes(folder)
        record_hash(folder / sha256, sha256)
    for name in earlier - {sha256}:
        (folder / name).discard()


def import_project(context: JobContext) -> None:
    project, said = context.job.project, context.job.payload
    file = original_file(project.pk, said["sha256"])
    with open_archive(InputFile(file.local_path(), said["name"])) as archive:
        # The archive takes the place of what the project holds, itself included.
        held = project.uploads.aggregate(size=Sum("size", default=0))["size"]
        require_quota(project, archive, archive.originals_bytes - held)
        archive.unpack_files(project_folder(project.pk), stage(context.progress, 0, 0.5))
        with context.commit():
            import_tables(project, archive, said["sha256"])
    file.discard()
