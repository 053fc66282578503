"""Photos of a non-conformance. Pages show only the copy that a job makes."""

from pkgutil import resolve_name

from roadqa.acceptance.models import NonConformance, NonConformancePhoto
from roadqa.acceptance.nonconformances.acts import Step, changing, note
from roadqa.jobs.context import JobContext
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.projects.models import Role
from roadqa.results.artefacts import keep_artefact
from roadqa.uploads.models import Upload
from workers.contract import InputFile
from workers.refusals import Refusal

PHOTO_JOB = "nonconformance_photo"
LONGEST_PX = 1600
MOST_PHOTOS = 200


def add_photo(access: Access, case: NonConformance, upload: Upload) -> None:
    with changing(access, case, Role.TECHNICIAN):
        if case.photos.filter(upload=upload).exists():
            return
        if case.photos.count() >= MOST_PHOTOS:
            raise Refusal("too_many_photos", f"{case} already has {MOST_PHOTOS} photos.")
        job = enqueue(PHOTO_JOB, case.project, {}, label=upload.name, user=access.user)
        case.photos.create(upload=upload, job=job)


def make_picture(context: JobContext) -> None:
    job = context.job
    photo = NonConformancePhoto.objects.get(job=job)
    upload, shrink = photo.upload, resolve_name("workers.formats.photos:thumbnail_jpeg")
    jpeg = shrink(InputFile(upload.local_path, upload.name), LONGEST_PX)
    with context.commit():
        photo.picture = keep_artefact(job.project_id, jpeg)
        photo.save(update_fields=["picture"])
        words = f"Added the photo {upload.name} (SHA-256 {upload.sha256})."
        note(photo.nonconformance, job.created_by, Step.PHOTO, words)
