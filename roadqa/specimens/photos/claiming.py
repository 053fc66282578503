"""Dropped photos that are not of pavement, such as trays of stones. Only workers import this."""

from pkgutil import resolve_name

from django.db.models import Q, QuerySet

from roadqa.results.registry import photo_sorters
from roadqa.specimens.photos.models import Photo, PhotoDrop
from roadqa.specimens.photos.sets import Group
from workers.contract import InputFile


def claim_for_other_methods(drop: PhotoDrop) -> list[Group]:
    """Marks each photo that another method knows for its own, in the groups that it wants."""
    claimed: list[Group] = []
    photos = [it for it in _unsorted(drop) if drop.method or not _shows_frame(it)]
    for method, sorter in photo_sorters().items():
        if not photos or drop.method not in ("", method):
            continue
        files = [InputFile(photo.upload.local_path, photo.name) for photo in photos]
        groups = [[photos[n] for n in it] for it in resolve_name(sorter)(files, bool(drop.method))]
        taken = [photo for group in groups for photo in group]
        for photo in taken:
            photo.method = method
        Photo.objects.bulk_update(taken, ["method"])
        photos = [photo for photo in photos if photo.method != method]
        claimed += groups
    return claimed


def still_unsorted(drop: PhotoDrop, groups: list[Group]) -> list[Group]:
    """Under the lock, since another drop of the same photos may have ended meanwhile."""
    free = _unsorted(drop).in_bulk()
    left = ([free[photo.pk] for photo in group if photo.pk in free] for group in groups)
    return [group for group in left if group]


def _unsorted(drop: PhotoDrop) -> QuerySet[Photo]:
    """A sender who names the method also takes back what was refused as something else."""
    is_free = Q(submission=None, is_pinned=False)
    if drop.method:
        was_refused = Q(submission__job__problem__isnull=False, submission__result__isnull=True)
        is_free |= was_refused & ~Q(submission__method=drop.method)
    return drop.photos.exclude(summary__isnull=True).filter(is_free).select_related("upload")


def _shows_frame(photo: Photo) -> bool:
    return bool(photo.summary and photo.summary["shows_frame"])
