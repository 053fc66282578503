"""The job that sorts a drop into sets. Only workers import this.

Earlier photos take part, so that a set which arrives in pieces ends as it would have in one.
"""

import logging
from collections import Counter, defaultdict
from datetime import UTC, timedelta

from django.db.models import Max, Min, Q

from roadqa.jobs.context import JobContext
from roadqa.jobs.models import Job
from roadqa.results.models import Analysis, SubmissionFile
from roadqa.results.registry import photo_sorters
from roadqa.specimens.photos.claiming import claim_for_other_methods, still_unsorted
from roadqa.specimens.photos.models import Photo, PhotoDrop
from roadqa.specimens.photos.sets import PHOTO, PHOTOSET, Group, form_sets, photos_in_sets_of
from roadqa.specimens.photos.thumbnails import keep_thumbnail
from roadqa.web.outages import service_away
from workers.contract import InputFile, refuse_empty
from workers.refusals import CannotRead, Refusal
from workers.texture.photoset.grouping import RETAKE_GAP_S, PhotoSummary, group_photos, summarise

READING_SHARE = 0.95
# With no clock, only lone photos that were sent this lately may be the rest of a set.
SAME_SITTING = timedelta(hours=1)

logger = logging.getLogger(__name__)


def sort_drop(context: JobContext) -> None:
    drop, user = PhotoDrop.objects.get(pk=context.job.payload["drop"]), context.job.created_by
    if user is None:
        raise Refusal("no_sender", "Whoever sent these photos has gone. Add them again.")
    unread = list(drop.photos.filter(summary__isnull=True).select_related("upload"))
    for count, photo in enumerate(unread):
        context.progress(READING_SHARE * count / len(unread))
        _read(photo)
    _adopt(drop)
    claimed = claim_for_other_methods(drop)
    photos = _sortable(drop)
    groups = _new_groups(photos)
    with context.commit():
        drop.refresh_from_db()
        _adopt(drop)
        if _standing(now := _sortable(drop)) != _standing(photos):
            groups = _new_groups(now)
        groups += still_unsorted(drop, claimed)
        form_sets(drop, user, [*groups, *_kept_groups(drop, groups)])


def _read(photo: Photo) -> None:
    file = InputFile(photo.upload.local_path, photo.name)
    try:
        refuse_empty([file])
        summary = summarise(file)
        keep_thumbnail(photo.upload)
    except Refusal as refusal:
        photo.problem = refusal.as_dict()
    except Exception as error:
        if service_away(error):
            raise
        logger.exception("Photo %s could not be read", photo.pk)
        message = f"{photo.name} could not be read. Copy it from the phone again and resend it."
        photo.problem = CannotRead("damaged_photo", message).as_dict()
    else:
        photo.summary, photo.problem = summary.model_dump(mode="json"), None
        photo.clock = summary.taken_at and summary.taken_at.replace(tzinfo=UTC)
    photo.save(update_fields=["summary", "problem", "clock"])


def _adopt(drop: PhotoDrop) -> None:
    """A photo that was sent in a submission of its own is already counted there."""
    free = drop.photos.filter(submission=None, is_pinned=False, problem__isnull=True)
    is_alive = Q(submission__tests__analysis__state=Analysis.State.CURRENT) | Q(
        submission__job__state__in=Job.ACTIVE_STATES
    )
    sent = SubmissionFile.objects.filter(is_alive, upload__in=free.values("upload"))
    for method in (PHOTOSET.name, PHOTO.name, *photo_sorters()):
        held = sent.filter(submission__method=method).values_list("upload", "submission")
        for upload, submission in list(held):
            is_set, other = method != PHOTO.name, method if method in photo_sorters() else ""
            free.filter(upload=upload).update(submission=submission, is_pinned=is_set, method=other)


def _sortable(drop: PhotoDrop) -> list[Photo]:
    """What a person has grouped or retracted is left alone."""
    photos = drop.project.photos.exclude(summary__isnull=True).filter(is_pinned=False, method="")
    near = photos.filter(_is_near(drop)).exclude(submission=None)
    own = Q(pk__in=drop.photos.values("pk"))
    chosen = photos.filter(own | Q(submission__in=near.values("submission")))
    retracted = Q(submission__tests__analysis__state=Analysis.State.RETRACTED)
    return list(chosen.exclude(retracted).select_related("upload"))


def _is_near(drop: PhotoDrop) -> Q:
    span, gap = drop.photos.aggregate(Min("clock"), Max("clock")), timedelta(seconds=RETAKE_GAP_S)
    near = Q(pk__in=drop.photos.values("pk"))
    if span["clock__min"]:
        near |= Q(clock__range=(span["clock__min"] - gap, span["clock__max"] + gap))
    if drop.photos.filter(clock=None).exists():
        since = drop.created_at - SAME_SITTING
        near |= Q(clock=None, submission__method=PHOTO.name, created_at__gte=since)
    return near


def _standing(photos: list[Photo]) -> dict[int, int | None]:
    return {photo.pk: photo.submission_id for photo in photos}


def _new_groups(photos: list[Photo]) -> list[Group]:
    """Those with a new photo, and whatever is left of the sets that they take photos from."""
    summaries = [
        PhotoSummary.model_validate(it.summary).model_copy(
            update={"name": f"{it.folder}/{it.name}"}
        )
        for it in photos
    ]
    waiting = [[photos[number] for number in group] for group in group_photos(summaries)]
    chosen: list[Group] = []
    broken: set[int | None] = {None}
    while due := [group for group in waiting if broken & {p.submission_id for p in group}]:
        waiting = [group for group in waiting if not broken & {p.submission_id for p in group}]
        broken |= {photo.submission_id for group in due for photo in group}
        chosen += due
    return chosen


def _kept_groups(drop: PhotoDrop, new_groups: list[Group]) -> list[Group]:
    """Sets that were dropped again are sent again, as the drop may bring settings or details."""
    regrouped = {photo.submission_id for group in new_groups for photo in group}
    kept = defaultdict(list)
    for photo in photos_in_sets_of(drop):
        if photo.submission_id and photo.submission_id not in regrouped:
            kept[photo.submission_id].append(photo)
    files = SubmissionFile.objects.filter(submission__in=kept)
    sizes = Counter(files.values_list("submission", flat=True))
    # One that was sent as a set may have photos that were never dropped.
    return [group for pk, group in kept.items() if len(group) == sizes[pk]]
